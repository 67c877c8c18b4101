"""`evo stats` and `evo history`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime

from rich.text import Text

from evo.analysis.digest import Row
from evo.analysis.document.blocks import MOST_ROWS
from evo.analysis.leaderboards.history import list_runs
from evo.analysis.result import dollars
from evo.cli.tables import print_blocks
from evo.cli.terminal import console, harmless
from evo.core.errors import InputError

_USUAL_LIMIT = 20


def stats(arguments: Namespace) -> int:
    """Print the leaderboards."""
    from evo.analysis.leaderboards import ranking

    found = ranking.stats(arguments.path)
    if arguments.json:
        console.out(found.to_json())
    else:
        print_blocks(found.summary, "--json prints all", MOST_ROWS)
    return 0


def history(arguments: Namespace) -> int:
    """Print the runs, newest first."""
    limit = arguments.limit
    if limit is not None and limit < 1:
        raise InputError(f"--limit cannot be {limit}. Give a number from 1 up.")
    filters = {name: getattr(arguments, name) for name in ("task", "goal", "strategy", "models", "outcome")}
    rows = list_runs(arguments.path, **filters)
    if arguments.json:
        console.out(json.dumps(rows[:limit], indent=2))
        return 0
    shown = rows[: limit or _USUAL_LIMIT]
    for row in shown:
        head, *rest = map(harmless, _lines(row))
        console.print(head, style="bold")
        console.print(*(f"  {line}" for line in rest), sep="\n")
    if len(rows) > len(shown):
        console.print(f"and {len(rows) - len(shown):,} more; --limit {len(rows)} lists all")
    elif not rows:
        console.print("No run matches.")
    return 0


def _lines(row: Row) -> Iterator[str]:
    """A run takes several lines, so that its folder is whole and can be copied."""
    started = row["started"] and datetime.fromisoformat(row["started"]).astimezone()
    when = f"{started:%Y-%m-%d %H:%M}" if started else "undated"
    yield _fitted(f"{when:16}  {row['outcome']:11}  {dollars(row['usd']):12}  ", row["task"] or "")
    if row["strategy"]:
        yield _fitted("", f"{row['strategy']} with {row['models']}, seed {row['seed']}")
    for name in ("goal", "error"):
        if row[name]:
            yield _fitted(f"{name}: ", row[name])
    yield row["folder"].replace("\n", "\ufffd")


def _fitted(start: str, text: str) -> str:
    line = Text(harmless(start + " ".join(text.split())))
    line.truncate(console.width - 2, overflow="ellipsis")
    return line.plain

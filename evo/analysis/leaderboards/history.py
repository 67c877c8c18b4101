"""The list of runs."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from evo import journal
from evo.analysis.digest import Digest, Row
from evo.analysis.finding import find_runs
from evo.core.candidate import printable
from evo.core.errors import InputError, did_you_mean
from evo.core.paths import expanded

if TYPE_CHECKING:
    import pandas as pd

OUTCOMES = ("solved", "refuted", "unsolved", "planned", "failed", "running", "unfinished", "not started")
FIELDS = (
    *("started", "task", "goal", "strategy", "models", "seed", "outcome", "stop_reason", "error"),
    *("confidence", "written_tests", "usd", "tokens", "seconds", "folder"),
)


def history(path: str | os.PathLike[str] = "runs", **filters: str | None) -> "pd.DataFrame":
    """A row for each run beneath `path`, newest first. The `filters` are those of `list_runs`."""
    import pandas as pd

    rows = [{name: _printable(value) for name, value in row.items()} for row in list_runs(path, **filters)]
    frame = pd.DataFrame(rows, columns=FIELDS).astype(dict.fromkeys(("usd", "tokens", "confidence"), float))
    return frame.assign(started=pd.to_datetime(frame["started"], utc=True))


def list_runs(
    path: str | os.PathLike[str],
    *,
    task: str | None = None,
    goal: str | None = None,
    strategy: str | None = None,
    models: str | None = None,
    outcome: str | None = None,
) -> list[Row]:
    """The runs that have this `outcome`, and whose other fields hold these texts, in any letter case."""
    if outcome is not None and outcome.lower() not in OUTCOMES:
        raise InputError(f"'{outcome}' is no outcome. {did_you_mean(outcome, OUTCOMES)}")
    texts = {"task": task, "goal": goal, "strategy": strategy, "models": models}
    rows = [_row(*each) for each in find_runs(expanded(path), keep=True).items()]
    for name, text in texts.items():
        if text:
            rows = [row for row in rows if text.casefold() in (row[name] or "").casefold()]
    rows = [row for row in rows if outcome is None or row["outcome"] == outcome.lower()]
    return sorted(rows, key=lambda row: row["started"] or "", reverse=True)


def _row(folder: Path, digest: Digest) -> Row:
    own = {"goal": digest.identity.get("goal"), "outcome": _outcome(folder, digest), "folder": str(folder)}
    if "task" not in digest.run:  # Its journal cannot be read, so it may have spent anything.
        own |= {"usd": None, "tokens": None}
    return {name: own.get(name, digest.run.get(name)) for name in FIELDS}


def _outcome(folder: Path, digest: Digest) -> str:
    status: str = digest.run["status"]
    if status != "finished":
        return "running" if journal.is_held(folder) else status
    if digest.plan_only:
        return "planned"
    return "solved" if digest.accepted else "refuted" if digest.run["solved"] else "unsolved"


def _printable(value: object) -> object:
    return printable(value) if isinstance(value, str) else value

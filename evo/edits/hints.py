"""Telling a model which real lines it may have meant. Nothing found here is ever edited."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from evo.edits.page import Page

_TOKEN = re.compile(r"\w+|\S")
_QUOTED_LINES, _QUOTED_WIDTH = 16, 240


def quote(path: str, lines: Sequence[str]) -> str:
    """The first of `lines` in a fence, with no line numbers, so that they can be copied into a SEARCH."""
    shortened = [line[:_QUOTED_WIDTH] for line in lines[: _QUOTED_LINES + 2]]
    return "\n".join([path, "```", *shortened, "```"])


def nearest(search: Sequence[str], pages: Mapping[str, Page]) -> str:
    """Sentences that name the first invented line of `search`, and quote the real lines most like it."""
    real = {line.strip() for page in pages.values() for line in page.lines} | {""}
    invented = next((row for row, line in enumerate(search) if line.strip() not in real), None)
    first = max(0, (invented or 0) - _QUOTED_LINES // 2)
    wanted = search[first : first + _QUOTED_LINES]
    hint = (
        "" if invented is None else f" This line is not there: `{search[invented].strip()[:_QUOTED_WIDTH]}`."
    )
    windows = {path: _best_window(wanted, page.lines) for path, page in pages.items() if page.lines}
    if not windows:
        return hint
    path = max(windows, key=lambda path: windows[path][0])
    row = windows[path][1]
    lines = pages[path].lines[max(0, row - 1) : row + len(wanted) + 1]
    return f"{hint} The nearest real lines are:\n{quote(path, lines)}"


def _best_window(wanted: Sequence[str], lines: Sequence[str]) -> tuple[float, int]:
    """The score and the first row of the run of `lines` that shares most with `wanted`."""
    tokens = set(_TOKEN.findall(" ".join(wanted)))
    whole = {line.strip() for line in wanted}

    def score(line: str) -> float:
        own = set(_TOKEN.findall(line[:_QUOTED_WIDTH]))
        shared = sum(map(len, own & tokens))
        return shared * (2 if line.strip() in whole else len(own & tokens) / (len(own) or 1))

    totals = [0, *accumulate(map(score, lines))]
    height = min(len(wanted), len(lines))
    scores = [totals[row + height] - totals[row] for row in range(len(lines) - height + 1)]
    return max(scores), scores.index(max(scores))

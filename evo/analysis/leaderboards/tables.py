"""The leaderboards as tables that fit 80 columns."""

from collections.abc import Mapping
from typing import Any

from evo.analysis.digest import Row
from evo.analysis.document import Column, Table
from evo.analysis.document.columns import detail, estimate, number, percent, points, words

_CAPTIONS = {
    "planners": "Planners, by the share of their plans' runs that were solved",
    "executors": "Executors, by the share of their runs solved by a patch of theirs",
    "reviewers": "Reviewers, by how well they foretold the hidden tests (1 \N{MINUS SIGN} Brier score)",
    "testers": "Writers of tests, who are not ranked",
    "others": "Other calls, such as those of a debate",
}


def tables(boards: Mapping[str, list[Row]]) -> list[Table]:
    """One for each board that has a row."""
    return [Table(name, f"{_CAPTIONS[name]}.", _columns(name), rows) for name, rows in boards.items() if rows]


def _columns(board: str) -> list[Column]:
    name, runs, cost = (
        words("Name", "name"),
        number("Runs", "runs"),
        number("Dollars", "usd", unknown="unknown"),
    )
    if board in ("testers", "others"):
        return [name, runs, cost]
    own = {
        "planners": [detail(runs)],
        "executors": [
            detail(runs),
            detail(Column("Gains", lambda row: f"{row['gains']}/{row['proposals']}")),
        ],
        "reviewers": [number("Guess", "constant", percent), detail(number("Abstained", "abstentions"))],
    }
    return [
        *(number("#", "rank"), name, Column("Wins", lambda row: f"{row['wins']}/{row['judged']}")),
        estimate("Score (%)", "score", form=percent, unknown="unranked"),
        *(*own[board], cost, Column("Trend", _trend)),
    ]


def _trend(row: Mapping[str, Any]) -> str:
    clear = row["trend"] is not None and not row["trend_low"] <= 0 <= row["trend_high"]
    return number("", "trend", points).show(row) + "*" * clear

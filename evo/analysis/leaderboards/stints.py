"""A stint: one agent's part in one run, in one role."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean

from evo.analysis.credit import EDITED, forecast
from evo.analysis.digest import Digest, Row

BOARDS = {"plan": "planners", "propose": "executors", "review": "reviewers", "test": "testers"}
"""By role."""
OTHERS = "others"
"""The board of every other role, so that no cost is on none."""


@dataclass(frozen=True)
class Stint:
    """What it cost, and how it went."""

    board: str
    name: str
    task: tuple[object, ...]
    """The task's name and the goal, since one repository may get many wishes."""
    started: str | None
    calls: int
    tokens: int | None
    usd: float | None
    score: float | None = None
    """From 0 to 1; `None` if the run says nothing of how well it did."""
    counts: Counter[str] = field(default_factory=Counter)
    passed: float | None = None
    """For a reviewer: the share of the patches in its `score` that passed the hidden tests."""


def stints(digest: Digest) -> Iterator[Stint]:
    """One for each agent in each of its roles."""
    task = digest.run.get("task"), digest.identity.get("goal")
    for role, name, calls, tokens, usd in digest.parts:
        shown = name.removesuffix(EDITED) if role in BOARDS else f"{name} ({role})"
        facts = BOARDS.get(role, OTHERS), shown, task, digest.run.get("started"), calls, tokens, usd
        yield Stint(*facts, **(_JUDGES[role](digest, name) if role in _JUDGES else {}))


def _planner(digest: Digest, name: str) -> Row:
    """One that was asked in vain, or whose plan nobody tried to carry out, has only a cost."""
    was_tried = _decided(digest) and digest.tallies and name == digest.run["planner"]
    return _won(digest.accepted if was_tried else None)


def _executor(digest: Digest, name: str) -> Row:
    tallies = [row for row in digest.rows("tallies") if row["model"] == name]
    proposals, gains = (sum(row[column] for row in tallies) for column in ("proposed", "gained"))
    # A patch of unknown authorship is nobody's win, and nobody's loss.
    anonymous = digest.accepted and gains and not digest.authors
    found = _won(digest.accepted and name in digest.authors if _decided(digest) and not anonymous else None)
    found["counts"].update(proposals=proposals, gains=gains)
    return found


def _reviewer(digest: Digest, name: str) -> Row:
    given = [row for row in digest.rows("ratings") if row["reviewer"] == name]
    rated = [(forecast(row["ratings"]), row["hidden_passed"]) for row in given if row["ratings"]]
    graded = [(chance, passed) for chance, passed in rated if passed is not None]
    errors = [abs(chance - passed) for chance, passed in graded]
    counts = Counter(wins=sum(error < 0.5 for error in errors), judged=len(graded), ratings=len(rated))
    counts["abstentions"] = len(given) - len(rated)
    if not graded:
        return {"counts": counts}
    brier = fmean(error**2 for error in errors)
    return {"score": 1 - brier, "counts": counts, "passed": fmean(passed for _, passed in graded)}


def _decided(digest: Digest) -> bool:
    """An outage or an interruption says nothing of an agent."""
    return digest.run["status"] == "finished" and not digest.plan_only


def _won(won: bool | None) -> Row:
    if won is None:
        return {"counts": Counter()}
    return {"score": float(won), "counts": Counter(wins=int(won), judged=1)}


_JUDGES = {"plan": _planner, "propose": _executor, "review": _reviewer}

"""A run's journal as a stream of updates, which a caller can take up again where it lost them."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from evo import journal
from evo.archive import Placement
from evo.core.errors import InputError
from evo.journal.debates import Adjourned, Speech
from evo.journal.records import Generation, Planned, Proposed
from evo.journal.team import Moved
from evo.serve.service.catalogue import birthmark
from evo.serve.service.runs import RunInfo
from evo.serve.service.shape import Shape, Text

BATCH = 2500
"""The most entries in one update, so that a long run begins to show at once."""
_TALK = (Planned, Speech, Adjourned, Moved)


class Point(Shape):
    """The search after a generation: the best so far, and the costs so far."""

    generation: int
    candidates: int
    tokens: int
    usd: float | None
    seconds: float
    fitness: float
    tests_passed: int
    tests_total: int
    score: float | None


class Proposal(Shape):
    """One proposal. A later one with the same `index` takes its place."""

    index: int
    generation: int
    operator: Text
    parents: list[Text]
    model: Text | None
    outcome: Text
    """`judged`, `repeat` or `refused`."""
    rejected: bool
    """Whether it was refused, or the cascade stopped it."""
    candidate: Text | None
    fitness: float | None
    score: float | None
    gained: bool


class Elite(Shape):
    """A candidate took a cell of an island."""

    candidate: Text
    island: int
    cell: dict[Text, tuple[int, Text]]
    """The bin and its label, for each measure."""
    fitness: float
    score: float | None


class Update(Shape):
    """What is new in a run."""

    cursor: str
    """Give it back to get what comes after this."""
    fresh: bool = False
    """This begins at the run's start: forget what came before."""
    generations: list[Point] = []
    proposals: list[Proposal] = []
    elites: list[Elite] = []
    talked: bool = False
    """The plan, the debate or the board has changed."""
    run: RunInfo | None = None
    """How the run stands now. The last update always has it."""


def next_update(folder: Path, cursor: str | None, *, candidates: bool) -> tuple[Update, bool]:
    """What follows `cursor`, and whether that is all there is for now."""
    mark = birthmark(folder)
    known = re.fullmatch(rf"{mark}-(\d{{1,15}})", cursor or "")
    start = int(known[1]) if known else 0
    kinds = (Generation, *_TALK, *((Proposed, Placement) if candidates else ()))
    found = []
    # What comes before a damaged line is shown, and the run's own `error` tells of that.
    with suppress(OSError, InputError):
        for each in islice(journal.read_on(folder, start, *map(journal.opening, kinds)), BATCH):
            found.append(each)
    update = Update(cursor=f"{mark}-{found[-1][1] if found else start}", fresh=not known)
    with suppress(LookupError, TypeError, ValueError):
        update = update.model_copy(update=_news([entry for entry, _ in found]))
    return update, len(found) < BATCH


def _news(entries: list[journal.Entry]) -> dict[str, object]:
    return {
        "generations": [
            Point(**each.data, seconds=each.seconds) for each in entries if each.holds(Generation)
        ],
        "proposals": [as_proposal(each) for each in entries if each.holds(Proposed)],
        "elites": [Elite(**each.data) for each in entries if each.holds(Placement)],
        "talked": any(each.holds(kind) for each in entries for kind in _TALK),
    }


def as_proposal(entry: journal.Entry) -> Proposal:
    """The `Proposed` record in `entry`."""
    return Proposal(**entry.data, rejected=bool(entry.data["reason"]))

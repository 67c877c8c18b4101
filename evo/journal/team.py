"""The records of the `team` strategy, and its board as a view of them."""

from dataclasses import dataclass, field
from pathlib import Path

from evo.core.model import Hunks
from evo.journal.reading import read

TODO, DONE, DROPPED = "todo", "done", "dropped"
"""The stages that every workflow has. Its own lie between the first and the other two."""
MANAGER, REVIEWER, PERSON = "manager", "reviewer", "person"


@dataclass(frozen=True)
class Briefing:
    """What the team knew when the job began. A resume reads this, and not the team's folder."""

    charter: str = ""
    memories: dict[str, str] = field(default_factory=dict)
    """By engineer, and under `MANAGER` and `REVIEWER`."""
    attended: bool = False
    """Whether approval was a person's, so that the manager may ask them too."""


@dataclass(frozen=True)
class Order:
    """A ticket, as the manager wrote it."""

    id: str
    title: str
    instruction: str
    """Empty for the task as it is written."""
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Split:
    """One plan of the manager's."""

    orders: tuple[Order, ...]
    flaw: str | None = None
    """Why the reply could not be used, so that the whole task became one ticket."""


@dataclass(frozen=True)
class WorkflowVersion:
    """The workflow that a ticket began under. The place names the ticket."""

    version: str
    module: str
    name: str
    source: str | None
    """Of its module; `None` for evo's own, and for one that was typed into a notebook or a script."""


@dataclass(frozen=True)
class Moved:
    """A ticket came to a stage. Its `note` is a message from `by` to `owner`."""

    order: Order
    source: str | None
    """The stage that it left; `None` for a new ticket."""
    stage: str
    by: str | None
    owner: str | None
    engineer: str | None
    note: str
    back: bool
    """Whether it was sent back."""
    workflow: str | None
    """The version; `None` until the ticket begins."""
    diff: str
    """Its work so far, against the head that this was made on."""
    head: str
    """The id of the candidate with all that is merged."""
    previous: str | None
    """The key of the move before this one, of any ticket."""
    work: str | None = None
    """The id of the candidate with its work so far; before there is any, of the head that it starts from."""
    hunks: dict[str, Hunks] = field(default_factory=dict)
    """Of `head` and `work` by id, against the repository with `tests`, unless an earlier move has them."""
    tests: dict[str, str] = field(default_factory=dict)
    """In the first move: the model-written tests of a wish, by path."""


@dataclass(frozen=True)
class Reviewed:
    """One review of a ticket. The call behind it has the same place."""

    ticket: str
    reviewer: str
    approves: bool | None
    """`None` if it abstained."""
    comments: str


@dataclass(frozen=True)
class Consulted:
    """What came of a question or a request for approval. Its key is the digest of the `Question`."""

    answer: str | None
    """`None` if approval was automatic, so that nobody was asked."""


@dataclass(frozen=True)
class Remembered:
    """A line has been added to an agent's memory in the team's folder."""

    agent: str
    line: str


def history(folder: Path) -> list[Moved]:
    """The moves that led to the board as it is now.

    At the end of a budget, tickets move in ways that a raised budget takes back. Those moves are left out.
    """
    entries = {entry.key: entry for entry in read(folder, Moved)}
    moves, key = [], next(reversed(entries), None)
    while key in entries:
        moves.append(entries[key].parse(Moved))
        key = moves[-1].previous
    return moves[::-1]

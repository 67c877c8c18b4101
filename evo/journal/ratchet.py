"""The records of the ratchet: what each spike came to, and the gains that were kept."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from evo.core.model import Hunks

Fate = Literal["kept", "outdone", "failed", "untested"]
"""`outdone` gained, but another spike won. `untested` made no edit that could be applied."""


@dataclass(frozen=True)
class Approach:
    """Something that was tried."""

    hypothesis: str
    """Empty for the task as written."""
    diff: str
    outcome: str
    """What came of it, in words."""


@dataclass(frozen=True)
class Spike:
    """One approach of a round. All but a `kept` one were reverted."""

    round: int
    approach: Approach
    fate: Fate


@dataclass(frozen=True)
class Coverage:
    """The share of a spike's changed lines that the tests run; `None` where there is no tracer."""

    share: float | None


@dataclass(frozen=True)
class Kept:
    """A gain, as one commit."""

    parent: str
    candidate: str
    message: str
    diff: str
    """Against `parent`, for people."""
    hunks: Hunks
    """The whole of `candidate`, against the task's repository."""


@dataclass(frozen=True)
class Halted:
    """The circuit breaker has ended the search."""

    reverts: int


def leading_to(candidate: str, gains: Iterable[Kept]) -> list[Kept]:
    """The gains that made `candidate`, the first one first. A raised budget may have left others behind."""
    by_id, found = {each.candidate: each for each in gains}, []
    while gain := by_id.pop(candidate, None):
        found.append(gain)
        candidate = gain.parent
    return found[::-1]

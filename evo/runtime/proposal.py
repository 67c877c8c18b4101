"""Proposals: what an operator drafts, and what the window makes of it."""

from dataclasses import dataclass

from evo.core.candidate import Changes
from evo.core.errors import RefusedEditError
from evo.core.evaluation import Scored
from evo.core.model import Usage
from evo.journal.records import Outcome
from evo.routing import Arm


class ExhaustedError(RefusedEditError):
    """An agent has nothing left to try. When all its briefs end so, the run stops as `exhausted`."""


@dataclass(frozen=True)
class Draft:
    """An operator's work: changes to the first of `parents`, or the reason why there are none."""

    operator: str
    parents: tuple[Scored, ...]
    changes: Changes | RefusedEditError
    arm: Arm | None = None
    """Who wrote it; `None` for an operator that needs no agent."""
    focus: str | None = None
    """The failing test that it was aimed at."""


@dataclass(frozen=True)
class Proposal:
    """A draft that has been refused, recognised as a repeat, or judged."""

    index: int
    draft: Draft
    outcome: Outcome
    edit: str
    """The diff against the parent; for a refusal, the reply."""
    usage: Usage
    reason: str | None = None
    """Why it was refused, or rejected by the cascade."""
    scored: Scored | None = None
    """Present when it was judged."""
    problem: str | None = None
    """Present when it was refused because a model's reply was of no use: the cause, and the remedy."""

    @property
    def parent(self) -> Scored:
        """The candidate that was changed."""
        return self.draft.parents[0]

    @property
    def authors(self) -> frozenset[str]:
        """The agents that wrote it, or any part of a parent."""
        draft = self.draft
        return frozenset([draft.arm.name] if draft.arm else []).union(
            *(each.authors for each in draft.parents)
        )

    @property
    def gained(self) -> bool:
        """Whether it does better than its parent, on the tests or the score."""
        return self.scored is not None and self.scored.beats(self.parent)

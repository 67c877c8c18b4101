"""What an agent is told when it is asked for an edit."""

from dataclasses import dataclass

from evo.core.evaluation import Scored
from evo.core.report import Failure, Suspect


@dataclass(frozen=True)
class Attempt:
    """An earlier edit, and what came of it in words."""

    edit: str
    outcome: str


@dataclass(frozen=True)
class Brief:
    """One request for an edit. A model gets it as a prompt; other agents read its fields."""

    goal: str
    parent: Scored
    """The candidate to edit."""
    focus: str | None
    """The failing test to aim at; `None` when no test fails."""
    suspects: tuple[Suspect, ...]
    """The editable lines most likely at fault, the likeliest first."""
    inspirations: tuple[Scored, ...] = ()
    """Other elites, which do something that the parent does not."""
    tried: tuple[Attempt, ...] = ()
    """What was already tried in vain."""
    setback: Attempt | None = None
    """For a repair: the edit that went wrong."""
    mended_by: str | None = None
    """The id of an earlier candidate that mended `focus`, and whose edit the parent lacks."""

    @property
    def failures(self) -> dict[str, Failure]:
        """The parent's failures by test, with the one in focus first."""
        return dict(sorted(self.parent.evaluation.failures.items(), key=lambda item: item[0] != self.focus))

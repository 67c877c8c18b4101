"""What a run needs from the layers above it. Any class of the right shape plugs in through `_target_`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol, runtime_checkable

from evo.core.brief import Brief
from evo.core.candidate import Candidate, Changes
from evo.core.evaluation import Descent, Evaluation, Scored
from evo.core.model import Message
from evo.core.report import Suspect
from evo.journal.records import Planned, Question

if TYPE_CHECKING:
    from evo.runtime.run import Run
    from evo.runtime.step import Step

Role = Literal["plan", "test", "review", "judge"]
"""What an agent may be named for, apart from writing edits."""


class Strategy(Protocol):
    """A way of getting a patch out of agents.

    One that cannot do without a language model names the roles that it fills, in a class attribute `needs`.
    One that asks no reviewer sets `unreviewed`, and is then refused with any review.
    """

    async def search(self, run: "Run", start: Scored) -> Scored:
        """Hand in one candidate. Draw all randomness from steps, so that a resume takes the same path."""


@runtime_checkable
class Planner(Protocol):
    """A strategy that makes its own plan. That comes first, before any test for a wish is written."""

    async def plan(self, run: "Run", start: Scored) -> Planned:
        """The plan, which becomes a part of `run.goal`. It is not asked for if `plan.text` gives one."""


class Person(Protocol):
    """Somebody who is watching the run."""

    async def answer(self, question: Question) -> str | None:
        """Their answer; `None` if they cannot be reached."""


@runtime_checkable
class Agent(Protocol):
    """Who writes an edit."""

    @property
    def name(self) -> str:
        """What the agent is called in the journal and in reports."""

    async def edit(self, step: "Step", brief: Brief) -> Changes:
        """Changes to `brief.parent`. Raise `RefusedEditError` if there is no usable edit."""


@runtime_checkable
class Speaker(Agent, Protocol):
    """An agent that can also answer in words, as a reviewer must."""

    async def answer(self, step: "Step", messages: Sequence[Message]) -> str:
        """The reply to `messages`; empty if there is no usable one."""


class Review(Protocol):
    """Decides among candidates that the tests and the score cannot tell apart."""

    async def choose(self, run: "Run", finalists: Sequence[Scored]) -> Scored:
        """The winner among `finalists`."""


class Judge(Protocol):
    """Runs candidates."""

    def fingerprint(self, candidate: Candidate) -> str:
        """Equal for candidates that must get the same evaluation."""

    async def evaluate(
        self, candidate: Candidate, *, fresh: bool = False, descent: Descent | None = None
    ) -> Evaluation:
        """Take `candidate` through the cascade: `fresh` on a new copy; with a `descent`, by a shortcut."""

    async def localise(self, scored: Scored, focus: str | None) -> tuple[Suspect, ...]:
        """The editable lines most likely to make the test `focus` fail, the likeliest first."""

    async def coverage(self, candidate: Candidate, parent: Candidate) -> float | None:
        """The share of the lines changed since `parent` that the tests run; `None` if that cannot be told."""

"""A place in a strategy, with its own randomness."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING

from evo.core.model import Message, Model, Reply, Request
from evo.runtime.turn import Turn

if TYPE_CHECKING:
    from evo.runtime.run import Run


@dataclass(frozen=True)
class Step:
    """What a proposal or a review works with."""

    run: "Run"
    place: str
    index: int
    """Its position among the steps of its kind: for a proposal, the launch order."""
    rng: Random
    """Derived from the run's seed and the place, and from nothing else."""
    turn: Turn
    """Enter it, with ``async with``, to change state that steps share."""
    replies: list[Reply] = field(default_factory=list)
    """What models have answered in this step."""

    async def ask(self, model: Model, messages: Sequence[Message]) -> Reply:
        """Call `model`, or read its reply back from the journal."""
        request = Request(tuple(messages), seed=self.rng.getrandbits(31))
        self.replies.append(await self.run.calls.ask(self.place, model, request, self.turn))
        return self.replies[-1]

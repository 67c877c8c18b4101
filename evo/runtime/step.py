"""A place in a strategy, with its own randomness."""

from collections.abc import Awaitable, Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from random import Random
from typing import TYPE_CHECKING

from evo import edits
from evo.core.candidate import Candidate, Changes, digest
from evo.core.errors import RefusedEditError
from evo.core.model import Message, Model, Reply, Request
from evo.journal.records import Edit
from evo.runtime.proposal import ExhaustedError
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
    expendable: bool = False
    """The run can do without it, so a provider's failure here is raised and halts no other call."""

    @property
    def problem(self) -> str | None:
        """Why the last reply was of no use, if it was."""
        return self.replies[-1].problem if self.replies else None

    async def ask(self, model: Model, messages: Sequence[Message]) -> Reply:
        """Call `model`, or read its reply back from the journal."""
        request = Request(tuple(messages), seed=self.rng.getrandbits(31))
        reply = await self.run.calls.ask(self.place, model, request, self.turn, expendable=self.expendable)
        self.replies.append(reply)
        if not self.place.startswith("propose/"):
            self.run.talk[self.place, request.seed] = reply.usage
        return reply

    async def once(
        self, name: str, parent: Candidate, edit: Callable[["Step"], Awaitable[Changes]]
    ) -> Changes:
        """The changes to `parent` that `edit`, the work of the agent `name`, makes or refuses to make.

        A replay does not call `edit` again, so it must leave nothing behind in `run.shared` or elsewhere.
        """
        journal, inner = self.run.steps.journal, replace(self, rng=copy(self.rng), replies=[])
        key = digest([name, parent.id, self.rng.getrandbits(64)])
        if (done := journal.find(Edit, self.place, key)) is None:
            try:
                hunks = edits.pack(Candidate(parent, await edit(inner)))
                done = Edit(tuple(inner.replies), hunks)
            except RefusedEditError as refusal:
                done = Edit(tuple(inner.replies), (), str(refusal), isinstance(refusal, ExhaustedError))
            journal.append(self.place, key, done)
        self.replies.extend(done.replies)
        if done.refusal is not None:
            raise (ExhaustedError if done.exhausted else RefusedEditError)(done.refusal)
        return edits.unpack(parent, done.hunks).changes

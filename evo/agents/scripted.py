"""An agent with fixed replies, for tests that cost nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from evo.agents.model import ModelAgent
from evo.core.brief import Brief
from evo.core.candidate import Changes
from evo.core.model import Message, Reply, Request, Usage
from evo.runtime import Step

_Replies = str | tuple[str, ...]


@dataclass(frozen=True)
class ScriptedAgent:
    """Step `n` of a kind gets reply `n` of that kind, and after the last one it starts over.

    `replies` are the edits, as SEARCH/REPLACE blocks; or they are given by the kind of step: `propose`,
    `plan`, `reproduce`, `criteria`, `review` and `confidence`. Any other kind gets an empty reply.
    """

    replies: _Replies | dict[str, _Replies]
    name: str = "scripted"

    async def edit(self, step: Step, brief: Brief) -> Changes:
        return await self._as_model(step).edit(step, brief)

    async def answer(self, step: Step, messages: Sequence[Message]) -> str:
        return await self._as_model(step).answer(step, messages)

    def check(self) -> None:
        """It needs nothing."""

    def worst_case(self, request: Request) -> Usage:
        """It is free."""
        return Usage()

    def _as_model(self, step: Step) -> ModelAgent:
        by_kind = self.replies if isinstance(self.replies, dict) else {"propose": self.replies}
        replies = by_kind.get(step.place.partition("/")[0]) or ""
        text = replies if isinstance(replies, str) else replies[step.index % len(replies)]
        return ModelAgent(_Fixed(text, self.name))


@dataclass(frozen=True)
class _Fixed(ScriptedAgent):
    """The model that says one thing."""

    replies: str

    async def complete(self, request: Request) -> Reply:
        return Reply(self.replies)

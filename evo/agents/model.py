"""An agent that is one call to a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from evo import edits
from evo.core.brief import Brief
from evo.core.candidate import Changes
from evo.core.errors import RefusedEditError
from evo.core.model import Message, Model
from evo.prompts import Format
from evo.runtime import ExhaustedError, Step


@dataclass(frozen=True)
class ModelAgent:
    """Asks `model` for SEARCH/REPLACE blocks, or for one function anew, as `format` says."""

    model: Model
    format: Format = "diff"

    @property
    def name(self) -> str:
        return self.model.name

    async def edit(self, step: Step, brief: Brief) -> Changes:
        return await step.once(self.name, brief.parent.candidate, partial(self._edit, brief))

    async def _edit(self, brief: Brief, step: Step) -> Changes:
        files, prompts = brief.parent.candidate, step.run.prompts
        if self.format == "diff":
            messages, shown = prompts.diff(brief, step.rng)
            return edits.apply_reply(await self._usable(step, messages), files, shown=shown)
        if not (prompt := prompts.function(brief, step.rng)):
            raise ExhaustedError(
                "No suspect function fits in prompts.tokens and holds no key. Raise that, or use format=diff."
            )
        messages, (path, line) = prompt
        return edits.apply_functions(await self._usable(step, messages), files, path=path, line=line)

    async def answer(self, step: Step, messages: Sequence[Message]) -> str:
        reply = await step.ask(self.model, messages)
        return "" if reply.problem else reply.text

    async def _usable(self, step: Step, messages: Sequence[Message]) -> str:
        reply = await step.ask(self.model, messages)
        # Small models ramble on after a finished function. A cut-off diff may lack a block.
        if reply.problem and not (self.format == "function" and reply.text.count("```") >= 2):
            raise RefusedEditError(reply.problem)
        return reply.text

"""The tools of one turn, and each use of one as a step in the journal."""

import inspect
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from pydantic import TypeAdapter

from evo import edits
from evo.agents.tools.outcome import Outcome
from evo.agents.tools.workspace import Workspace
from evo.core.candidate import Candidate
from evo.core.errors import InputError, RefusedEditError, did_you_mean
from evo.core.model import Hunks, Tool, ToolCall
from evo.core.validation import build
from evo.edits.lines import legible
from evo.prompts.templating import blanked
from evo.runtime import Step

Action = Callable[..., Awaitable[Outcome]]
Handler = Callable[[dict[str, Any]], Awaitable[Outcome]]

DECLINED = "Not run: that is too much at once, or the turn is at its end."


@dataclass(frozen=True)
class ToolUse:
    """A journal's record of one tool call. `result` is what the model was shown."""

    tool: str
    arguments: str
    result: str
    hunks: Hunks = ()
    """What it changed."""


class Kit:
    """Whatever is wrong with a call goes back to the model as its result."""

    def __init__(self, step: Step, workspace: Workspace) -> None:
        self.tools: tuple[Tool, ...] = ()
        self._step = step
        self._workspace = workspace
        self._handlers: dict[str, Handler] = {}

    def add(self, name: str, action: Action) -> None:
        """Offer a function of ours. The model is told its signature and its docstring."""
        schema = TypeAdapter(cast("Any", action)).json_schema()
        for each in schema["properties"].values():
            del each["title"]
        self.offer(
            Tool(name, " ".join((inspect.getdoc(action) or "").split()), schema), partial(_run, action)
        )

    def offer(self, tool: Tool, handler: Handler) -> None:
        """Offer a tool whose `handler` checks its own arguments."""
        if tool.name in self._handlers:
            raise InputError(f"Two tools are called {tool.name}. Rename their server, or leave one out.")
        self.tools += (tool,)
        self._handlers[tool.name] = handler

    async def use(self, call: ToolCall, *, declined: bool) -> str:
        """The result of `call`. What it changes is in the workspace afterwards, also on a replay."""
        step, workspace = self._step, self._workspace

        async def do() -> ToolUse:
            outcome = Outcome(DECLINED) if declined else await self._outcome(call)
            hunks = edits.pack(Candidate(workspace.files, outcome.changes))
            text, limit = blanked(legible(outcome.text)) or "(nothing)", workspace.max_result
            if len(text) > limit:
                text = f"{text[:limit]}\n[cut: {len(text) - limit:,} more characters]"
            return ToolUse(call.name, call.arguments, text, hunks)

        # The draw tells a call from an equal one that came earlier in the same step.
        request = [call.name, call.arguments, step.rng.getrandbits(64)]
        done = await step.run.steps.do(ToolUse, step.place, request, do, timed=True)
        workspace.files = workspace.files.changed(edits.unpack(workspace.files, done.hunks).changes)
        return done.result

    async def _outcome(self, call: ToolCall) -> Outcome:
        if call.name not in self._handlers:
            return Outcome(
                f"Error: there is no tool {call.name!r}. {did_you_mean(call.name, self._handlers)}"
            )
        try:
            arguments = json.loads(call.arguments)
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            return Outcome("Error: the arguments are not a JSON object. Write the call again.")
        try:
            return await self._handlers[call.name](arguments)
        except RefusedEditError as refusal:
            return Outcome(f"Error: {refusal}")


async def _run(action: Action, arguments: dict[str, Any]) -> Outcome:
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        running = build(action, given, "the argument ")
    except InputError as error:
        return Outcome(f"Error: {error}")
    return await running

"""The loop: ask the model, run the tools that it calls, and show it what came of them."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Literal, get_args

from annotated_types import Ge, Gt, MinLen

from evo.agents.tools import markers
from evo.agents.tools.fetch import Fetcher
from evo.agents.tools.kit import Action, Kit
from evo.agents.tools.servers import Connection, Server, check_servers
from evo.agents.tools.workspace import Workspace
from evo.core.brief import Brief
from evo.core.candidate import Candidate, Changes
from evo.core.errors import InputError, RefusedEditError
from evo.core.model import Message, Model, Reply, Request, Tool, Usage
from evo.models import LocalModel
from evo.prompts import templating
from evo.runtime import BudgetReachedError, Step

BuiltIn = Literal["list", "read", "search", "edit", "create", "delete", "test", "fetch"]

MAX_AT_ONCE = 16
"""Tool calls in one reply."""
LAST_CALL = "Your next reply is your last, and you will see no more results. Finish now."
REMINDER = "No file has changed. Only a call of a tool changes one, so make that call now."
_WRITING = ("edit", "create", "delete")
_TEMPLATE = "tools.system.jinja"


@dataclass(frozen=True)
class ToolsAgent:
    """Lets `model` work on the code with tools. Each call of either is a step in the journal."""

    name: Annotated[str, MinLen(1)]
    model: Model
    calling: Literal["native", "markers"] = "native"
    """By the provider's function calls, or by tags in the text, for a model that has none."""
    tools: tuple[BuiltIn, ...] = get_args(BuiltIn)
    hosts: tuple[str, ...] = ()
    """Those that `fetch` may ask. With none it is not offered."""
    servers: dict[str, Server] = field(default_factory=dict)
    """MCP servers by name, whose tools are offered too."""
    max_calls: Annotated[int, Gt(0)] = 30
    """Calls of the model in one turn."""
    max_result: Annotated[int, Ge(500)] = 12_000
    """Characters in the result of one tool call."""
    max_conversation: Annotated[int, Gt(0)] = 120_000
    """Once a turn has so many characters, the model gets one last call."""

    def __post_init__(self) -> None:
        if self.calling == "native" and isinstance(self.model, LocalModel):
            raise InputError(f"A local model makes no function calls. Give {self.name} calling=markers.")
        Fetcher(self.hosts, self.max_result).check()
        check_servers(self.servers)

    async def edit(self, step: Step, brief: Brief) -> Changes:
        return await step.once(self.name, brief.parent.candidate, partial(self._edit, brief))

    async def answer(self, step: Step, messages: Sequence[Message]) -> str:
        workspace = Workspace(step.run, Candidate(step.run.best.candidate.base), self.max_result)
        return await self._turn(step, workspace, messages, editing=False)

    async def _edit(self, brief: Brief, step: Step) -> Changes:
        workspace = Workspace(step.run, brief.parent.candidate, self.max_result)
        _, task = step.run.prompts.work(brief, None)
        why = "The turn ended with no file changed."
        try:
            await self._turn(step, workspace, [task], editing=True)
        except BudgetReachedError as reached:
            # To raise would drop this turn's edits, and the turns launched after it, which may be complete.
            if reached.limit == "minutes" or not step.replies:
                raise
            why = f"No file had changed when {reached}."
        if not workspace.files.changes:
            raise RefusedEditError(step.replies[-1].problem or why)
        return workspace.files.changes

    async def _turn(self, step: Step, workspace: Workspace, task: Sequence[Message], *, editing: bool) -> str:
        """The model's last word, if it came to one."""
        async with AsyncExitStack() as stack:
            kit = Kit(step, workspace)
            for name, action in self._built_in(workspace).items():
                if name in self.tools and (editing or name not in _WRITING):
                    kit.add(name, action)
            for name, server in self.servers.items():
                connection = Connection(name, server, step.run, workspace.parent)
                stack.push_async_callback(connection.close)
                await connection.offer(kit)
            messages = self._opening(step, kit, task, editing=editing)
            return await self._converse(step, kit, messages, workspace if editing else None)

    async def _converse(self, step: Step, kit: Kit, messages: list[Message], owed: Workspace | None) -> str:
        """A model that stops with no change in the workspace `owed` is reminded, once."""
        native = self.calling == "native"
        model = _Equipped(self.model, kit.tools) if native else self.model
        for left in reversed(range(self.max_calls)):
            if last := not left or self._is_full(messages):
                messages[-1] = replace(messages[-1], content=f"{messages[-1].content}\n\n{LAST_CALL}")
            reply = await step.ask(model, messages)
            text, calls = (reply.text, reply.calls) if native else markers.read(reply.text, kit.tools)
            if not calls:
                if not owed or owed.files.changes or reply.problem or last:
                    return "" if reply.problem else reply.text
                reminder = REMINDER if native else f"{REMINDER} {markers.FORM}"
                messages += [Message("assistant", reply.text), Message("user", reminder)]
                owed = None
                continue
            messages.append(Message("assistant", text, reply.calls, reply.echo))
            for index, call in enumerate(calls):
                # An edit is worth making also when nobody will read its result.
                in_vain = call.name not in _WRITING and (last or self._is_full(messages))
                result = await kit.use(call, declined=in_vain or index >= MAX_AT_ONCE)
                if native:
                    messages.append(Message("tool", result, (call,)))
                else:
                    markers.add_result(messages, call, result)
            if last:
                break
        return ""

    def _built_in(self, workspace: Workspace) -> dict[str, Action]:
        actions: dict[str, Action] = {
            "list": workspace.list_files,
            "read": workspace.read,
            "search": workspace.search,
            "edit": workspace.edit,
            "create": workspace.create,
            "delete": workspace.delete,
            "test": workspace.test,
        }
        return actions | ({"fetch": Fetcher(self.hosts, self.max_result).fetch} if self.hosts else {})

    def _opening(self, step: Step, kit: Kit, task: Sequence[Message], *, editing: bool) -> list[Message]:
        variables = {
            "editing": editing,
            "max_calls": self.max_calls,
            "hosts": self.hosts if "fetch" in self.tools else (),
            "markers": [markers.described(each) for each in kit.tools] if self.calling == "markers" else [],
        }
        ours = templating.render(_TEMPLATE, step.run.prompts.sources[_TEMPLATE], variables)
        system = "\n\n".join([ours, *(each.content for each in task if each.role == "system")])
        return [Message("system", system), *(each for each in task if each.role != "system")]

    def _is_full(self, messages: Sequence[Message]) -> bool:
        said = sum(len(each.content) for each in messages)
        called = sum(len(call.arguments) for each in messages if each.role != "tool" for call in each.calls)
        return said + called >= self.max_conversation


@dataclass(frozen=True)
class _Equipped:
    """`model`, with `tools` in each request. They stay out of the journal, which holds each request whole."""

    model: Model
    tools: tuple[Tool, ...]

    @property
    def name(self) -> str:
        return self.model.name

    def check(self) -> None:
        self.model.check()

    def worst_case(self, request: Request) -> Usage:
        return self.model.worst_case(replace(request, tools=self.tools))

    async def complete(self, request: Request) -> Reply:
        return await self.model.complete(replace(request, tools=self.tools))

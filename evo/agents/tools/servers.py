"""The tools of the user's MCP servers. A server runs on a desk, from its first use to the end of the turn."""

import asyncio
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from annotated_types import Gt

from evo.agents.access import Access
from evo.agents.desk import Desk, Desks
from evo.agents.tools.kit import Kit
from evo.agents.tools.outcome import Outcome
from evo.core.candidate import Candidate
from evo.core.errors import InputError, ProviderError, did_you_mean
from evo.core.model import Tool
from evo.runtime import Run

if TYPE_CHECKING:
    from mcp import ClientSession

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,23}")
_LONGEST_NAME = 64  # What providers allow a function.
_A_DAY = 86_400


@dataclass(frozen=True, kw_only=True)
class Server(Access):
    """An MCP server that speaks on its standard input and output."""

    tools: tuple[str, ...] | None = None
    """Those to offer; by default all."""
    timeout: Annotated[float, Gt(0)] = 120
    """Seconds for one call."""


@dataclass(frozen=True)
class ToolList:
    """A journal's record of what a server offers."""

    server: str
    tools: tuple[Tool, ...]


def check_servers(servers: Mapping[str, Server]) -> None:
    """Raise `InputError` for a server that could not start, or whose name no function can have."""
    for name, server in servers.items():
        if not _NAME.fullmatch(name):
            raise InputError(f"servers.{name} needs another name: a letter, then up to 23 of a-z, 0-9, _, -.")
        server.check()


class Connection:
    """One turn's use of one server. A replay never starts it."""

    def __init__(self, name: str, server: Server, run: Run, parent: Candidate) -> None:
        self._name = name
        self._server = server
        self._run = run
        self._parent = parent
        self._holding: asyncio.Task[None] | None = None
        self._ready: asyncio.Future[tuple[ClientSession, Desk]]

    async def offer(self, kit: Kit) -> None:
        """Add the server's tools to `kit`. It is asked for them once in a run."""
        name, wanted = self._name, self._server.tools
        request = [name, self._server.command, self._server.env]
        listed = await self._run.steps.do(ToolList, "tools", request, self._list, timed=True)
        tools = {tool.name: tool for tool in listed.tools}
        for each in tools if wanted is None else wanted:
            if each not in tools:
                raise InputError(f"The server {name} has no tool '{each}'. {did_you_mean(each, tools)}")
            known_as = re.sub(r"[^A-Za-z0-9_-]", "_", f"{name}__{each}")[:_LONGEST_NAME]
            kit.offer(
                Tool(known_as, tools[each].description, tools[each].parameters), partial(self._call, each)
            )

    async def close(self) -> None:
        """End the server, if it runs."""
        if holding := self._holding:
            self._holding = None
            holding.cancel()
            await asyncio.gather(holding, return_exceptions=True)

    async def _list(self) -> ToolList:
        from mcp import MCPError

        from evo.agents.mcp.session import all_tools

        session, desk = await self._session()
        try:
            found = await asyncio.wait_for(all_tools(session), self._server.timeout)
        except (MCPError, TimeoutError, ValueError) as error:
            cause = self._shown(str(error) or "no answer", desk)
            raise ProviderError(
                f"The server {self._name} lists no tools: {cause}. Check its command."
            ) from None
        shown = partial(self._shown, desk=desk)
        tools = (
            Tool(each.name, shown(each.description or ""), json.loads(shown(json.dumps(each.input_schema))))
            for each in found
        )
        return ToolList(self._name, tuple(tools))

    async def _call(self, tool: str, arguments: dict[str, Any]) -> Outcome:
        from mcp import MCPError
        from mcp.shared.exceptions import ConnectionClosedError

        session, desk = await self._session()
        try:
            result = await asyncio.wait_for(session.call_tool(tool, arguments), self._server.timeout)
        except (TimeoutError, ConnectionClosedError):
            await self.close()
            return Outcome("Error: the server gave no answer. It starts afresh for the next call.")
        except (MCPError, RuntimeError, ValueError) as error:
            return Outcome(f"Error: {self._shown(str(error), desk)}")
        blocks = ((each.type, getattr(each, "resource", each)) for each in result.content)
        text = "\n".join(getattr(block, "text", f"[{kind}, not shown]") for kind, block in blocks)
        text = text or json.dumps(result.structured_content or "Done.")
        return Outcome(("Error: " if result.is_error else "") + self._shown(text, desk))

    def _shown(self, text: str, desk: Desk) -> str:
        """Without the server's keys, and without the temporary paths of its desk."""
        for folder, name in ((f"{desk.root}/", ""), (desk.root, "."), (desk.profile.scratch, "[scratch]")):
            text = text.replace(str(folder), name)
        return self._server.redacted(text)

    async def _session(self) -> "tuple[ClientSession, Desk]":
        if not self._holding:
            self._ready = asyncio.get_running_loop().create_future()
            self._holding = asyncio.create_task(self._hold())
        either: list[asyncio.Future[Any]] = [self._ready, self._holding]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not self._ready.done():
            await self._holding
        return self._ready.result()

    async def _hold(self) -> None:
        """A task of its own, because the SDK's session must end in the task and the scope that began it."""
        from evo.agents.mcp.session import connected

        desks: Desks = self._run.shared[Desks]
        try:
            async with (
                desks.open(self._parent.changes, self._server) as desk,
                connected(desk, self._server.argv, timeout=_A_DAY) as session,
            ):
                self._ready.set_result((session, desk))
                await asyncio.Event().wait()
        except ProviderError as error:
            raise ProviderError(f"servers.{self._name}: {self._server.redacted(str(error))}") from None

"""A session of the official SDK with an MCP server that runs on a desk. Importing this loads the SDK."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import ClientSession, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError
from mcp.shared.message import SessionMessage

from evo.agents.desk import Desk
from evo.agents.wire import START_SECONDS, Wire
from evo.core.errors import ProviderError

# Else the SDK prints a traceback for each notification that it cannot read. `client` is its session's log.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())

MAX_PAGES = 100


class ServerGoneError(ProviderError):
    """A server that had started went away before it answered."""


@asynccontextmanager
async def connected(desk: Desk, argv: Sequence[str], *, timeout: float) -> AsyncIterator[ClientSession]:
    """An initialised session with the server `argv`, which ends with the block or after `timeout` seconds.

    Raises `ProviderError` if the server does not start. If the block lets the SDK's `ConnectionClosedError`
    out, that becomes `ServerGoneError`. Both quote what the server printed.
    """
    name = " ".join(Path(word).name for word in argv[:2])
    async with desk.talk(argv, timeout=timeout) as pipes:
        wire, started = Wire(pipes), False
        try:
            async with _session(wire) as session:
                await asyncio.wait_for(session.initialize(), START_SECONDS)
                started = True
                yield session
        except (MCPError, RuntimeError, TimeoutError, ValueError) as error:
            gone = isinstance(error, ConnectionClosedError)
            if started and not gone:
                raise
            words = await wire.last_words()
            if started:
                raise ServerGoneError(f"The MCP server `{name}` gave no answer: {words}") from None
            why = "" if gone else f" ({str(error) or f'no answer in {START_SECONDS} s'})"
            raise ProviderError(f"`{name}` did not start as an MCP server{why}: {words}") from None


async def all_tools(session: ClientSession) -> list[types.Tool]:
    """The tools of every page of the server's list, up to `MAX_PAGES`."""
    tools: list[types.Tool] = []
    params = None
    for _ in range(MAX_PAGES):
        page = await session.list_tools(params=params)
        tools += page.tools
        if page.next_cursor is None:
            break
        params = types.PaginatedRequestParams(cursor=page.next_cursor)
    return tools


@asynccontextmanager
async def _session(wire: Wire) -> AsyncIterator[ClientSession]:
    to_session, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, from_session = anyio.create_memory_object_stream[SessionMessage]()
    client = types.Implementation(name="evo", version=version("evo-search"))
    with to_session, incoming, outgoing, from_session:
        pumps = asyncio.gather(_read(wire, to_session), _write(wire, from_session), return_exceptions=True)
        try:
            async with ClientSession(incoming, outgoing, client_info=client) as session:
                yield session
        except ExceptionGroup as group:
            # The SDK's task group wraps whatever the block raises.
            error = group.exceptions[0]
            raise error from error.__cause__
        finally:
            pumps.cancel()
            await asyncio.gather(pumps, return_exceptions=True)


async def _read(wire: Wire, session: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
    with session:
        while message := await wire.receive():
            with suppress(ValueError):
                await session.send(SessionMessage(types.jsonrpc_message_adapter.validate_python(message)))


async def _write(wire: Wire, session: MemoryObjectReceiveStream[SessionMessage]) -> None:
    async for each in session:
        await wire.send(each.message.model_dump(mode="json", by_alias=True, exclude_unset=True))

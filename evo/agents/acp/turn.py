"""One turn with an ACP agent: the handshake, a new session in the worktree, and one prompt."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from typing import cast

import acp
from acp import RequestError, schema
from acp.core import ClientSideConnection

from evo.agents.acp.agent import AcpAgent
from evo.agents.acp.client import Client
from evo.agents.acp.permissions import Policy
from evo.agents.program import Account
from evo.agents.wire import START_SECONDS, Wire, end_of
from evo.core.errors import ProviderError, TransientError

# Else the SDK prints a traceback for each update that is newer than it.
logging.getLogger("acp").addHandler(logging.NullHandler())

CANCEL_SECONDS = 2
"""How long an agent gets to stop by itself, and to say what it has spent."""
_AUTH_REQUIRED, _OVERLOADED = -32000, -32004
_FAILURES = (RequestError, ConnectionError, ValueError)
_UNFINISHED = {
    "max_tokens": "It stopped at its limit of tokens. Raise that in its own settings.",
    "max_turn_requests": "It stopped at its limit of model calls. Raise that in its own settings.",
    "refusal": "It refused to go on. Reword the goal, or use another agent.",
    "cancelled": "It cancelled its turn. If a tool was refused, see its `permissions`.",
}


async def take_turn(agent: AcpAgent, policy: Policy, prompt: str, account: Account) -> None:
    """Raises `ProviderError` if the agent does not start, has no login, or fails before it does anything."""
    desk, client = policy.desk, Client(policy, account, agent.counts_tokens)
    async with desk.talk(agent.argv, timeout=agent.timeout + CANCEL_SECONDS) as pipes:
        wire = Wire(pipes)
        async with acp.connect_to_agent(
            cast("acp.Client", client), wire, observers=[client.overhear]
        ) as peer:
            try:
                async with asyncio.timeout(START_SECONDS):
                    session = await _open(peer, agent, str(desk.root))
                    await _set_options(peer, agent, session)
            except (*_FAILURES, TimeoutError) as error:
                why = await _explain(error, wire)
                raise ProviderError(f"{agent.name} did not start as an ACP agent: {why}") from None
            try:
                await _prompt(peer, session.session_id, prompt, client)
            except _FAILURES as error:
                why = await _explain(error, wire)
                if isinstance(error, RequestError):
                    _raise_if_hopeless(error, agent, account)
                account.problem = f"Its turn broke off: {why}"


async def _open(peer: ClientSideConnection, agent: AcpAgent, root: str) -> schema.NewSessionResponse:
    us = schema.Implementation(name="evo", version=version("evo-search"))
    hello = await peer.initialize(acp.PROTOCOL_VERSION, client_info=us)
    if hello.protocol_version != acp.PROTOCOL_VERSION:
        raise ProviderError(
            f"{agent.name} speaks version {hello.protocol_version} of ACP, and evo speaks version "
            f"{acp.PROTOCOL_VERSION}. Install another release of it."
        )
    try:
        return await peer.new_session(root)
    except RequestError as error:
        if error.code != _AUTH_REQUIRED:
            raise
        refusal = error
    if agent.auth_method and agent.has_credentials:
        try:
            await peer.authenticate(agent.auth_method)
            return await peer.new_session(root)
        except RequestError as error:
            refusal = error
    offered = ", ".join(each.id for each in hello.auth_methods or ())
    raise ProviderError(_no_login(agent, refusal) + (f" Its `auth_method`s: {offered}." if offered else ""))


async def _set_options(
    peer: ClientSideConnection, agent: AcpAgent, session: schema.NewSessionResponse
) -> None:
    offered = [each.id for each in session.config_options or ()]
    for name, value in agent.options.items():
        try:
            await peer.set_config_option(name, session.session_id, value)
        except RequestError as error:
            raise ProviderError(
                f"{agent.name} does not take {value!r} for the option '{name}' ({_said(error)}). "
                f"Correct its `options`. It offers: {', '.join(offered) or 'none'}."
            ) from None


async def _prompt(peer: ClientSideConnection, session: str, prompt: str, client: Client) -> None:
    answer = asyncio.ensure_future(peer.prompt(session, [schema.TextContentBlock(type="text", text=prompt)]))
    try:
        await asyncio.wait([answer])
    except asyncio.CancelledError:
        with suppress(*_FAILURES, TimeoutError):
            await peer.cancel(session)
            await asyncio.wait_for(answer, CANCEL_SECONDS)
            # A cost that was streamed earlier may lack the call that has just been cut short.
            client.account.usage = replace(client.usage, usd=None)
        raise
    finally:
        answer.cancel()
    client.account.problem = _UNFINISHED.get(answer.result().stop_reason)
    client.account.usage = client.usage


def _raise_if_hopeless(error: RequestError, agent: AcpAgent, account: Account) -> None:
    """Once it has used a tool there may be an edit, and that is kept whatever went wrong later."""
    if account.actions:
        return
    billed = bool(account.text)
    if error.code == _AUTH_REQUIRED:
        raise ProviderError(_no_login(agent, error), maybe_billed=billed)
    remedy = "Check its `keys`, its `login` and its model."
    kind = TransientError if error.code == _OVERLOADED else ProviderError
    raise kind(f"{agent.name} could not take its turn: {_said(error)}. {remedy}", maybe_billed=billed)


def _no_login(agent: AcpAgent, error: RequestError) -> str:
    keys = f"Set {agent.keys[0]}" if agent.keys else "Name its key's variable under `keys`"
    login = "" if agent.login else " and name that file under `login`"
    return f"{agent.name} is not logged in ({_said(error)}). {keys}, or log in with its own command{login}."


def _said(error: RequestError) -> str:
    return end_of(f"{error} {error.data}" if error.data else str(error))


async def _explain(error: Exception, wire: Wire) -> str:
    if isinstance(error, RequestError):
        return _said(error)
    if isinstance(error, ValueError):
        return f"its answer is not what the protocol asks for. {end_of(str(error))}"
    waited = f"after {START_SECONDS} s " if isinstance(error, TimeoutError) else ""
    return waited + await wire.last_words()

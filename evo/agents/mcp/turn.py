"""One turn with an agent behind an MCP server: one call of its tool."""

import json
from collections.abc import Sequence
from typing import Annotated

from mcp import ClientSession, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import BaseModel, Field, NonNegativeInt

from evo.agents.desk import Desk
from evo.agents.mcp.agent import McpAgent
from evo.agents.mcp.session import ServerGoneError, all_tools, connected
from evo.agents.program import MAX_ACTIONS, Account
from evo.agents.wire import end_of
from evo.core.errors import ProviderError, did_you_mean
from evo.core.model import Usage

_SPARE_SECONDS = 2
"""The server outlives the turn's time-out, so that a time-out is never taken for a crash."""


class _Spent(BaseModel):
    """`usage` in a result's structured content. The protocol has no field of its own for this."""

    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    cost_usd: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None


async def take_turn(agent: McpAgent, desk: Desk, prompt: str, account: Account) -> None:
    """Raises `ProviderError` if the server does not start, or has no tool that fits the agent's keys."""
    try:
        async with connected(desk, agent.argv, timeout=agent.timeout + _SPARE_SECONDS) as session:
            tool = _chosen(agent, await _listed(agent, session))
            arguments = {name: _rooted(value, str(desk.root)) for name, value in agent.arguments.items()}
            await _call(session, tool.name, arguments | {_prompt_argument(agent, tool): prompt}, account)
    except ServerGoneError as error:
        if not account.actions:
            raise
        account.problem = str(error)


async def _listed(agent: McpAgent, session: ClientSession) -> list[types.Tool]:
    try:
        return await all_tools(session)
    except ConnectionClosedError:
        raise
    except (MCPError, ValueError) as error:
        raise ProviderError(f"{agent.name} does not list its tools: {end_of(str(error))}") from None


def _chosen(agent: McpAgent, listed: Sequence[types.Tool]) -> types.Tool:
    tools = {each.name: each for each in listed}
    if not tools:
        raise ProviderError(f"{agent.name} has no tools. Its `command` must start a server that has one.")
    if agent.tool is None and len(tools) > 1:
        raise ProviderError(f"{agent.name} has {len(tools)} tools. Set its `tool`. {did_you_mean('', tools)}")
    if agent.tool is not None and agent.tool not in tools:
        raise ProviderError(f"{agent.name} has no tool '{agent.tool}'. {did_you_mean(agent.tool, tools)}")
    return listed[0] if agent.tool is None else tools[agent.tool]


def _prompt_argument(agent: McpAgent, tool: types.Tool) -> str:
    """Raises `ProviderError` unless the call will have all the arguments that `tool` needs."""
    known, subject = tool.input_schema.get("properties") or {}, f"The tool '{tool.name}' of {agent.name}"
    needed = [each for each in tool.input_schema.get("required") or () if each not in agent.arguments]
    name = agent.prompt_argument or (needed[0] if len(needed) == 1 and "prompt" not in known else "prompt")
    if known and name not in known:
        raise ProviderError(
            f"{subject} has no argument '{name}'. Set its `prompt_argument`. {did_you_mean(name, known)}"
        )
    if missing := [each for each in needed if each != name]:
        raise ProviderError(f"{subject} also needs {', '.join(missing)}. Give that under `arguments`.")
    return name


def _rooted(value: object, root: str) -> object:
    if isinstance(value, dict):
        return {name: _rooted(each, root) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rooted(each, root) for each in value]
    return value.replace("{root}", root) if isinstance(value, str) else value


async def _call(session: ClientSession, tool: str, arguments: dict[str, object], account: Account) -> None:
    async def note(progress: float, total: float | None, message: str | None) -> None:
        if len(account.actions) < MAX_ACTIONS:
            words = f"progress {progress:g}" + (f" of {total:g}" if total else "")
            words += f": {message}" if message else ""
            account.actions.append(" ".join(words.split()))

    account.actions.append(f"call {tool}")
    try:
        result = await session.call_tool(tool, arguments, progress_callback=note)
    except ConnectionClosedError:
        raise
    except (MCPError, RuntimeError, ValueError) as error:  # The last two are the SDK's, for a bad result.
        account.problem = f"The call of its tool '{tool}' failed: {end_of(str(error))}"
        return
    data = result.structured_content
    text = "\n\n".join(each.text for each in result.content if isinstance(each, types.TextContent))
    account.text, account.usage = _answer(text, data), _usage(data)
    if result.is_error:
        account.problem = f"Its tool '{tool}' reports an error: {end_of(account.text)}"


def _answer(text: str, data: object) -> str:
    """Beside structured content the text is mostly the same again, as JSON, in which no block can be read."""
    if isinstance(data, dict) and isinstance(data.get("text"), str):
        return str(data["text"])
    return text or ("" if data is None else json.dumps(data))


def _usage(data: object) -> Usage | None:
    try:
        spent = _Spent.model_validate(data.get("usage") if isinstance(data, dict) else None)
    except ValueError:
        return None
    return Usage(spent.input_tokens, spent.output_tokens, spent.cost_usd)

"""The kind `mcp`: its keys. The SDK is loaded by the first turn."""

import asyncio
import importlib
from dataclasses import dataclass, field
from typing import Any

from evo.agents.desk import Desk
from evo.agents.program import Account, Program


@dataclass(frozen=True, kw_only=True)
class McpAgent(Program):
    """An agent that an MCP server offers as a tool. Each turn starts the server, and calls that tool once."""

    tool: str | None = None
    """The tool's name. It may be left out if the server has only one."""
    prompt_argument: str | None = None
    """The argument that takes the prompt. By default `prompt`, or else the only one that is still needed."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """The tool's other arguments. In their text, `{root}` stands for the worktree."""

    async def work(self, desk: Desk, prompt: str, account: Account) -> None:
        await asyncio.to_thread(importlib.import_module, "mcp")
        from evo.agents.mcp.turn import take_turn

        await take_turn(self, desk, prompt, account)

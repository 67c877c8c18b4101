"""The kind `acp`: its keys. The SDK is loaded by the first turn."""

import asyncio
import importlib
from dataclasses import dataclass

from evo.agents.acp.permissions import Mode, Policy
from evo.agents.desk import Desk
from evo.agents.program import Account, Program


@dataclass(frozen=True, kw_only=True)
class AcpAgent(Program):
    """A program that speaks ACP on its standard input and output. A turn is one prompt in a new session."""

    permissions: Mode = "trust_sandbox"
    """How its requests for permission are answered."""
    allowed_tools: tuple[str, ...] = ()
    """Names or kinds of tools, with `*` for any text, that every mode allows within the worktree."""
    denied_tools: tuple[str, ...] = ()
    """Names, kinds or titles of tools that no mode allows."""
    auth_method: str | None = None
    """The id of the way to log in, if it asks for a login. It must be one that needs no person."""

    async def work(self, desk: Desk, prompt: str, account: Account) -> None:
        await asyncio.to_thread(importlib.import_module, "acp")
        from evo.agents.acp.turn import take_turn

        policy = Policy(self.name, desk, self.permissions, self.allowed_tools, self.denied_tools)
        await take_turn(self, policy, prompt, account)

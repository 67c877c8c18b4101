"""The kind `acp`: its keys. The SDK is loaded by the first turn."""

import asyncio
import importlib
from dataclasses import dataclass, field

from evo.agents.acp.permissions import Mode, Policy
from evo.agents.desk import Desk
from evo.agents.program import Account, Program
from evo.core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class AcpAgent(Program):
    """A program that speaks ACP on its standard input and output. A turn is one prompt in a new session."""

    permissions: Mode = "trust_sandbox"
    """How its requests for permission are answered."""
    allowed_tools: tuple[str, ...] = ()
    """Names or kinds of tools, with `*` for any text, that every mode allows within the worktree."""
    denied_tools: tuple[str, ...] = ()
    """Names, kinds or titles of tools that no mode allows."""
    options: dict[str, str | bool] = field(default_factory=dict)
    """Values for the settings that it offers for a session, such as `model`."""
    auth_method: str | None = None
    """The id of the way to log in, if it asks for a login. It must be one that needs no person."""
    counts_tokens: bool = True
    """False for an agent whose count of tokens is not that of the whole turn. They are then unknown."""
    asks: bool = True
    """False for an agent that never asks for permission. Rules that it would not keep are then refused."""

    def check(self) -> None:
        super().check()
        if not self.asks and (self.permissions != "trust_all" or self.denied_tools):
            raise InputError(
                f"{self.name} never asks for permission, so only the sandbox binds it. "
                "Leave its `permissions` at trust_all, with no `denied_tools`."
            )

    @property
    def has_credentials(self) -> bool:
        """Whether it gets a key or a login. With neither, a way to log in could only wait for a person."""
        return bool(self._secrets)

    async def work(self, desk: Desk, prompt: str, account: Account) -> None:
        await asyncio.to_thread(importlib.import_module, "acp")
        from evo.agents.acp.turn import take_turn

        policy = Policy(self.name, desk, self.permissions, self.allowed_tools, self.denied_tools)
        await take_turn(self, policy, prompt, account)

"""Answers to an agent's requests for permission. They bind only what it asks about; the sandbox binds all."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from evo.agents.acp import person
from evo.agents.desk import Desk

Mode = Literal["trust_sandbox", "trust_read", "interactive", "deny_all", "trust_all"]

_READING = ("read", "search", "think")
_ON_FILES = (*_READING, "edit", "delete", "move")


@dataclass(frozen=True)
class ToolUse:
    """What an agent says that it wants to do. `kind` is one of the protocol's kinds of tool."""

    kind: str = "other"
    name: str = ""
    title: str = ""
    paths: tuple[str, ...] = ()
    details: str = ""
    """The tool's arguments, or else the text that it would write."""

    def __str__(self) -> str:
        return " ".join(f"{self.kind}: {self.title or self.name}".split())


@dataclass(frozen=True)
class Decision:
    """An answer, and its reason."""

    allowed: bool
    why: str


@dataclass(frozen=True)
class Policy:
    """The rules for one turn of the agent `name`."""

    name: str
    desk: Desk
    mode: Mode
    allowed: tuple[str, ...] = ()
    denied: tuple[str, ...] = ()

    @property
    def allows_anything(self) -> bool:
        """Whether nothing is lost if the agent stops asking."""
        return self.mode == "trust_all" and not self.denied

    async def decide(self, use: ToolUse) -> Decision:
        """Whether `use` may go ahead."""
        # A title is often the model's own words, so it may count against a tool but never for it.
        if _matches(self.denied, use.kind, use.name, use.title):
            return Decision(False, "denied_tools")
        if self.mode == "trust_all":
            return Decision(True, self.mode)
        outside = next((path for path in use.paths if not self._within(path)), None)
        if outside is None and _matches(self.allowed, use.kind, use.name):
            return Decision(True, "allowed_tools")
        if self.mode == "interactive":
            return await self._ask(use, outside)
        if outside is not None:
            return Decision(False, f"{outside} is outside the worktree")
        return self._by_mode(use)

    def _by_mode(self, use: ToolUse) -> Decision:
        if self.mode != "trust_sandbox":
            return Decision(self.mode == "trust_read" and use.kind in _READING, self.mode)
        if self.desk.kind == "none" and not (use.kind in _ON_FILES and (use.paths or use.kind == "think")):
            return Decision(False, "there is no sandbox to trust; see allowed_tools")
        return Decision(True, self.mode)

    async def _ask(self, use: ToolUse, outside: str | None) -> Decision:
        lines = [f"{self.name} asks to use {use}", *use.paths, use.details]
        lines += [] if outside is None else [f"{outside} is outside its worktree."]
        answer = await person.agrees(lines) if self.desk.attended else None
        return Decision(bool(answer), "nobody is there to ask" if answer is None else "by you")

    def _within(self, path: str) -> bool:
        root = self.desk.root.resolve()
        if path.startswith(("~", "file:")):
            return False
        try:
            return Path(os.path.realpath(root / path)).is_relative_to(root)
        except (OSError, ValueError):
            return False


def _matches(patterns: Iterable[str], *words: str) -> bool:
    return any(fnmatchcase(word.lower(), each.lower()) for each in patterns for word in words if word)

"""The editor, as one session talks to it. It renders Markdown, so what others wrote goes as code."""

import asyncio
import re
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import acp
from acp import schema

Content = schema.ContentToolCallContent | schema.FileEditToolCallContent
Choices = Mapping[str, tuple[str, schema.PermissionOptionKind]]
"""By id, the label and the kind of each."""


def code(text: str) -> str:
    """`text` as one line of code, which nothing in it can end."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    line = " ".join(text.splitlines())
    return f"{ticks} {line} {ticks}" if "`" in line or not line else f"`{line}`"


def content(markdown: str) -> Content:
    """Words within a tool call."""
    return schema.ContentToolCallContent(content=schema.TextContentBlock(text=markdown))


@dataclass(frozen=True)
class Editor:
    """`cwd` is the session's folder as the editor spells it, which may be through a link."""

    client: acp.Client
    session: str
    cwd: Path
    has_files: bool
    """Whether it can both read and write files."""

    async def send(self, update: Any) -> None:
        """A session update, unless the editor has left."""
        with suppress(ConnectionError):
            await self.client.session_update(session_id=self.session, update=update)

    async def say(self, markdown: str) -> None:
        """A paragraph."""
        await self.send(schema.AgentMessageChunk(content=schema.TextContentBlock(text=f"{markdown}\n\n")))

    async def begin(
        self, title: str, kind: schema.ToolKind, status: schema.ToolCallStatus, **more: Any
    ) -> str:
        """Show a tool call, and return its id."""
        id_ = uuid.uuid4().hex
        await self.send(schema.ToolCallStart(tool_call_id=id_, title=title, kind=kind, status=status, **more))
        return id_

    async def change(self, call: str, **fields: Any) -> None:
        """Update a tool call."""
        await self.send(schema.ToolCallProgress(tool_call_id=call, **fields))

    async def ask(self, title: str, shown: list[Content], choices: Choices) -> tuple[str, str | None]:
        """Show an edit, and ask about it. Returns its tool call, and the choice if that is one of these."""
        call = await self.begin(title, "edit", "pending", content=shown)
        try:
            answer = await self.client.request_permission(
                session_id=self.session,
                tool_call=schema.ToolCallUpdate(
                    tool_call_id=call, title=title, kind="edit", content=[*shown]
                ),
                options=[
                    schema.PermissionOption(option_id=id_, name=name, kind=kind)
                    for id_, (name, kind) in choices.items()
                ],
            )
        except acp.RequestError:
            return call, None
        except ConnectionError:
            raise asyncio.CancelledError from None
        if not isinstance(answer.outcome, schema.AllowedOutcome):
            raise asyncio.CancelledError  # It may come in ahead of `session/cancel`.
        return call, answer.outcome.option_id if answer.outcome.option_id in choices else None

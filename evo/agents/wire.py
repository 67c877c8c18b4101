"""JSON-RPC messages, one a line, over a command's pipes. ACP and MCP both travel so."""

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from evo.agents.pipes import MAX_LINE_BYTES, Pipes

START_SECONDS = 120
"""How long a program may take to answer its first message. `npx` may have to fetch it first."""
_QUOTED = 1500
_PARTING_SECONDS = 5


def end_of(text: str) -> str:
    """As much as is worth quoting. It is cut between words, since half a key would not be blanked out."""
    return re.sub(r"^\S*", "...", text[-_QUOTED:]) if len(text) > _QUOTED else text


@dataclass
class Wire:
    """Passes over the lines that are no messages, since many programs print banners and logs there."""

    pipes: Pipes
    _stray: str = field(default="", init=False)

    async def send(self, message: dict[str, Any]) -> None:
        """Never waits or fails: if the command is gone, `receive` tells."""
        if not self.pipes.writer.is_closing():
            self.pipes.writer.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> dict[str, Any] | None:
        """The next message, or `None` once there can be no more."""
        while line := await self._line():
            with suppress(ValueError, RecursionError):
                if isinstance(message := json.loads(line), dict) and message.get("jsonrpc") == "2.0":
                    return message
            self._stray = end_of(self._stray + line)
        return None

    async def close(self) -> None:
        """The pipes are the desk's to close."""

    async def last_words(self) -> str:
        """How the command ended and what it printed, as the end of a sentence."""
        if self.pipes.reader.at_eof():
            await asyncio.wait([self.pipes.ended], timeout=_PARTING_SECONDS)
        how, printed = "it is still running", self._stray
        if self.pipes.ended.done():
            end = self.pipes.ended.result()
            how = (
                f"it went over its {end.exceeded} limit"
                if end.exceeded
                else f"it ended with status {end.status}"
            )
            printed += end_of(end.output)
        return (
            f"{how}, and printed:\n{printed.strip()}" if printed.strip() else f"{how}, and printed nothing."
        )

    async def _line(self) -> str:
        try:
            return (await self.pipes.reader.readline()).decode(errors="replace")
        except ValueError:
            # To pass over it would leave a request waiting for its answer until the time-out.
            self._stray = f"[a line of more than {MAX_LINE_BYTES // 2**20} MB, which is too long]\n"
            return ""

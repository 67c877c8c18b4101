"""The person at the terminal, as a run asks them."""

import asyncio
import io
import os
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from rich.live import Live

from evo.cli.terminal import console, harmless
from evo.journal.records import Question


class AtTerminal:
    """Prints a question and reads a line, while the `live` view waits."""

    def __init__(self, live: Live | None) -> None:
        self._live = live
        self._turn = asyncio.Lock()
        self._reading: Future[str] | None = None

    async def answer(self, question: Question) -> str | None:
        async with self._turn:
            if self._live:
                self._live.stop()
            try:
                if question.detail:
                    console.print(harmless(question.detail))
                how = " Type y, n, or what should change." if question.ticket else ""
                console.print(harmless(question.text + how), style="bold")
                console.print("> ", end="")
                # If the last question was answered on the web page, its read may still be waiting.
                if self._reading is None or self._reading.done():
                    self._reading = _read_line()
                line = await asyncio.wrap_future(self._reading)
            finally:
                if self._live:
                    self._live.start()
        return line.strip() if line else None


def has_input() -> bool:
    """Whether an answer could come: standard input is open, and is not /dev/null."""
    with suppress(OSError):
        return not os.path.samestat(os.fstat(0), Path(os.devnull).stat())
    return False


def _read_line() -> Future[str]:
    """In a thread that does not keep the process alive, since Ctrl-C cannot end the read."""
    line: Future[str] = Future()
    line.set_running_or_notify_cancel()

    def read() -> None:
        text = ""
        with suppress(OSError):  # There is no standard input to read.
            text = io.FileIO(0, closefd=False).readline().decode(errors="replace")
        line.set_result(text)

    threading.Thread(target=read, daemon=True).start()
    return line

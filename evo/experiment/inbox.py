"""How other processes reach a run: files in its folder, which it looks for a few times a second.

A signal would need the run to be a process of its own on this machine. And unlike a message, a file that is
left for a run outlives a kill.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from evo.core.candidate import digest
from evo.core.errors import MachineryError
from evo.experiment.files import write_whole
from evo.journal import Entry
from evo.journal.records import Answer, Question
from evo.runtime import Person

NAME = "inbox"
_STOP = "stop"
_PERIOD = 0.2


class Inbox:
    """The inbox of the run in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME

    def ask_to_stop(self) -> None:
        """Have the run stop as on Ctrl-C."""
        self._put(_STOP, b"")

    def leave(self, key: str, answer: str) -> None:
        """Answer the question with this key, whether or not the run is live."""
        self._put(key, answer.encode())

    def peek(self, key: str) -> str | None:
        """The answer that waits for the question with this key."""
        with suppress(OSError):
            return (self._path / key).read_text("utf-8", "replace")
        return None

    def forget_stop(self) -> None:
        """A request to stop does not hold for the next start."""
        self._remove(_STOP)

    def tidy(self, entry: Entry) -> None:
        """An answer is taken out only when the journal has it."""
        if entry.holds(Answer):
            self._remove(entry.key)

    async def on_stop(self, stop: Callable[[], None]) -> None:
        """Call `stop` when that is asked for."""
        await self._wait_for(_STOP)
        stop()

    async def answer(self, question: Question) -> str:
        """Wait until somebody leaves an answer."""
        return await self._wait_for(digest(question))

    async def _wait_for(self, name: str) -> str:
        while (text := self.peek(name)) is None:
            await asyncio.sleep(_PERIOD)
        return text

    def _put(self, name: str, content: bytes) -> None:
        try:
            write_whole(self._path / name, content)
        except MachineryError:  # The run may have removed its empty inbox at that very moment.
            write_whole(self._path / name, content)

    def _remove(self, name: str) -> None:
        with suppress(OSError):
            (self._path / name).unlink()
            self._path.rmdir()


class Either:
    """Asks two at once, and takes the first answer."""

    def __init__(self, *people: Person) -> None:
        self._people = people

    async def answer(self, question: Question) -> str | None:
        asking = [asyncio.ensure_future(each.answer(question)) for each in self._people]
        try:
            await asyncio.wait(asking, return_when=asyncio.FIRST_COMPLETED)
            return next(each.result() for each in asking if each.done())
        finally:
            for each in asking:
                each.cancel()
            await asyncio.wait(asking)

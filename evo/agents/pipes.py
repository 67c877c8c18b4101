"""The standard input and output of a sandboxed command, as streams. They pass through two named pipes."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from evo.sandbox import Finished

MAX_LINE_BYTES = 16 * 2**20
_REDIRECTED = 'exec "$@" <"$0/in" >"$0/out"'


@dataclass(frozen=True)
class Pipes:
    """A running command. `reader` comes to its end when the command does."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    ended: "asyncio.Task[Finished]"
    """Its `output` is what the command wrote to standard error."""


@asynccontextmanager
async def piped(
    folder: Path, run: Callable[[Sequence[str]], Coroutine[object, object, Finished]]
) -> AsyncIterator[Pipes]:
    """`run` is given the words to put before its command. It is cancelled at the end of the block."""
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(MAX_LINE_BYTES)
    with ExitStack() as stack:
        # We hold the command's ends too, until it is over. So no open waits, and no end comes too early.
        theirs = stack.enter_context(ExitStack())
        for name in ("in", "out"):
            os.mkfifo(folder / name)
            theirs.callback(os.close, os.open(folder / name, os.O_RDWR))
        reading, _ = await loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), (folder / "out").open("rb", 0)
        )
        stack.callback(reading.close)
        writing, protocol = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), (folder / "in").open("wb", 0)
        )
        ended = asyncio.create_task(run(["sh", "-c", _REDIRECTED, str(folder)]))
        ended.add_done_callback(lambda _: theirs.close())
        try:
            yield Pipes(reader, asyncio.StreamWriter(writing, protocol, None, loop), ended)
        finally:
            if not writing.is_closing():
                writing.abort()
            ended.cancel()
            await asyncio.gather(ended, return_exceptions=True)

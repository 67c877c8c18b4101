"""Ctrl-C as a request: it cancels the search, and never the saving and tidying up that follow."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import AsyncExitStack
from typing import Any, TypeVar

T = TypeVar("T")
Work = Callable[[AsyncExitStack], Coroutine[Any, Any, T]]

PATIENCE = 2
"""So many are held back. One more gets through, for a strategy or a store that hangs."""


class Interrupts:
    """From `hold` until `release`, a signal that would raise `KeyboardInterrupt` is counted instead."""

    def __init__(self) -> None:
        self.count = 0
        self._stop: Future[None] = Future()
        self._held: list[signal.Signals] = []

    def hold(self) -> None:
        """Handlers of the user's own stay as they are. Only the main thread ever gets a signal."""
        for number in (signal.SIGINT, signal.SIGTERM):
            ours = signal.getsignal(number) is signal.default_int_handler
            if ours and threading.current_thread() is threading.main_thread():
                self._held.append(number)
                signal.signal(number, self._note)

    def release(self) -> None:
        """Let signals through again."""
        for number in self._held:
            signal.signal(number, signal.default_int_handler)

    def stop(self) -> None:
        """Cancel the search, as a first Ctrl-C does."""
        self._stop.cancel()

    def run(self, work: Work[T]) -> T | None:
        """What `work` returns, or `None` if it gave way to an interrupt. Its stack is always unwound.

        It gets a thread and a loop of its own, so that it works inside a notebook's loop too.
        """
        done: Future[T | None] = Future()

        def drive() -> None:
            try:
                done.set_result(asyncio.run(self._supervise(work)))
            except BaseException as error:
                done.set_exception(error)

        threading.Thread(target=drive, name="evo-run", daemon=True).start()
        try:
            return done.result()
        finally:
            self._stop.cancel()

    async def _supervise(self, work: Work[T]) -> T | None:
        async with AsyncExitStack() as stack:
            task = asyncio.create_task(work(stack))
            stop = asyncio.wrap_future(self._stop)
            stop.add_done_callback(lambda _: task.cancel())
            await asyncio.wait([task])
            stop.cancel()
            return None if task.cancelled() else task.result()

    def _note(self, *_: object) -> None:
        self.count += 1
        self._stop.cancel()
        if self.count > PATIENCE:
            raise KeyboardInterrupt

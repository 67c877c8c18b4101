"""Keeping a few costly things open between requests, and making them without stalling the event loop."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass(eq=False)
class _Slot(Generic[T]):
    keeper: asyncio.Task[None] = field(init=False)
    value: asyncio.Future[T] = field(default_factory=asyncio.Future)
    retired: asyncio.Event = field(default_factory=asyncio.Event)
    users: int = 0
    expiry: asyncio.TimerHandle | None = None


class Warm(Generic[T]):
    """At `most` so many values, each until it has been `idle` for so many seconds, or its room is needed."""

    def __init__(self, most: int, idle: float) -> None:
        self._most, self._idle = most, idle
        self._slots: dict[Hashable, _Slot[T]] = {}
        """The one that was used longest ago comes first."""
        self._keepers: set[asyncio.Task[None]] = set()
        self._released = asyncio.Event()

    @asynccontextmanager
    async def use(
        self, key: Hashable, opening: Callable[[], AbstractAsyncContextManager[T]]
    ) -> AsyncIterator[T]:
        """The value of `key`, which callers share. While all the room is in use, a new key waits."""
        while key not in self._slots and len(self._slots) >= self._most:
            if unused := [each for each, slot in self._slots.items() if not slot.users]:
                self._retire(unused[0])
            else:
                self._released.clear()
                await self._released.wait()
        slot = self._slots.pop(key) if key in self._slots else self._open(opening)
        self._slots[key] = slot
        slot.users += 1
        if slot.expiry:
            slot.expiry.cancel()
        try:
            yield await asyncio.shield(slot.value)
        finally:
            slot.users -= 1
            if not slot.users:
                if slot.value.done() and not slot.value.exception():
                    slot.expiry = asyncio.get_running_loop().call_later(self._idle, self._retire, key)
                else:
                    self._retire(key)
                self._released.set()

    async def close(self) -> None:
        """Close every value. None may be in use."""
        for key in list(self._slots):
            self._retire(key)
        if self._keepers:
            await asyncio.wait(self._keepers)

    def _open(self, opening: Callable[[], AbstractAsyncContextManager[T]]) -> _Slot[T]:
        slot = _Slot[T]()

        async def keep() -> None:
            try:
                async with opening() as value:
                    slot.value.set_result(value)
                    await slot.retired.wait()
            except Exception as error:
                if slot.value.done() or slot.retired.is_set():
                    log.warning("A workspace was not cleared up: %s", error)
                else:
                    slot.value.set_exception(error)

        slot.keeper = asyncio.create_task(keep())
        self._keepers.add(slot.keeper)
        slot.keeper.add_done_callback(self._keepers.discard)
        return slot

    def _retire(self, key: Hashable) -> None:
        slot = self._slots.pop(key)
        slot.retired.set()
        if slot.expiry:
            slot.expiry.cancel()
        if not slot.value.done():
            slot.keeper.cancel()


async def in_thread(work: Callable[[], T], stop: Callable[[], object] = lambda: None) -> T:
    """What `work` gives. If cancelled, this calls `stop` and still waits: the thread may be writing files."""
    thread = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(thread)
    except asyncio.CancelledError:
        stop()
        while not thread.done():
            with suppress(asyncio.CancelledError, Exception):
                await asyncio.shield(thread)
        raise


async def on_another_loop(work: Coroutine[Any, Any, T]) -> T:
    """The same for a coroutine that blocks between its awaits."""
    with closing(asyncio.new_event_loop()) as loop:
        task = loop.create_task(work)
        return await in_thread(
            lambda: loop.run_until_complete(task), lambda: loop.call_soon_threadsafe(task.cancel)
        )

"""Passing a point in launch order, among proposals that otherwise run at their own speed."""

import asyncio


class Turn:
    """``async with turn:`` waits until every earlier turn of the chain is over."""

    def __init__(self, previous: "Turn | None" = None) -> None:
        self._previous = previous._over if previous else None
        self._over: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def __aenter__(self) -> None:
        if self._previous:
            await asyncio.shield(self._previous)

    async def __aexit__(self, *_: object) -> None:
        self.end()

    def end(self, *_: object) -> None:
        """Give up the turn, used or not. The next one still waits for the earlier ones."""
        if self._previous and not self._previous.done():
            self._previous.add_done_callback(self.end)
        elif not self._over.done():
            self._over.set_result(None)

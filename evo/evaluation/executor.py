"""Executors: where the work on benches is done."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

from evo.evaluation.bench import Bench, Site

T = TypeVar("T")


class Executor(Protocol):
    """Runs jobs on benches. It may change how fast a run is, and nothing else."""

    async def start(self, site: Site, workers: int) -> None:
        """Get ready to run up to `workers` jobs at once."""

    async def run(self, job: Callable[[Bench], Awaitable[T]], *, fresh: bool = False) -> T:
        """What `job` gives on a free bench, or on a new one when `fresh`.

        A job may be pickled and done on another machine, so it tells nothing except by its result.
        """

    async def close(self) -> None:
        """Release every bench."""


class LocalExecutor:
    """Benches on this machine, set up as they are needed."""

    async def start(self, site: Site, workers: int) -> None:
        self._site = site
        self._slots = asyncio.Semaphore(workers)
        self._idle: list[Bench] = []

    async def run(self, job: Callable[[Bench], Awaitable[T]], *, fresh: bool = False) -> T:
        async with self._slots:
            bench = Bench(self._site, fresh=fresh) if fresh or not self._idle else self._idle.pop()
            sound = False  # A job that fails may leave its bench in any state.
            try:
                result = await job(bench)
                sound = True
                return result
            finally:
                if sound and not fresh:
                    self._idle.append(bench)
                else:
                    await bench.close()

    async def close(self) -> None:
        await asyncio.gather(*(bench.close() for bench in self._idle))
        self._idle.clear()

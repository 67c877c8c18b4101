"""The executor behind `executor=ray`."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass
from typing import Annotated, TypeVar

from annotated_types import Ge

from evo.evaluation.bench import Bench, Site
from evo.evaluation.ray.connection import connected, require_ray

T = TypeVar("T")


@dataclass
class RayExecutor:
    """Benches on the nodes of the cluster at `address`. They need no shared disk.

    When no node is left that can do the work, the run waits `patience` seconds for a new one, and then stops.
    """

    address: str = "auto"
    patience: Annotated[float, Ge(0)] = 120

    def __post_init__(self) -> None:
        require_ray()

    async def start(self, site: Site, workers: int) -> None:
        async with AsyncExitStack() as stack:
            connection = ExitStack()
            stack.push_async_callback(asyncio.to_thread, connection.close)
            await asyncio.to_thread(connection.enter_context, connected(self.address))
            from evo.evaluation.ray.crew import Crew

            self._crew = Crew(site, workers, self.patience)
            stack.push_async_callback(self._crew.close)
            await self._crew.ready()
            self._stack = stack.pop_all()

    async def run(self, job: Callable[[Bench], Awaitable[T]], *, fresh: bool = False) -> T:
        return await self._crew.run(job, fresh=fresh)

    async def close(self) -> None:
        await self._stack.aclose()

"""The nodes that work for one run, as they come and go.

Each worker is a seat: one CPU, which Ray reserves wherever one is free. A node joins with its first seat.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from evo.core.errors import EvoError, MachineryError
from evo.evaluation.bench import Bench, Site
from evo.evaluation.ray.admission import Admission
from evo.evaluation.ray.cluster import cpus_by_node, node_name, reserved_cpu
from evo.evaluation.ray.link import Link, NodeLostError
from evo.evaluation.ray.shipping import Shipper
from evo.sandbox import SandboxError

T = TypeVar("T")
log = logging.getLogger(__name__)

_LOSSES = 3
"""A job that has seen so many nodes go may be what takes them."""
_LOOK_SECONDS = 1
_QUIET_SECONDS = 10


class Crew:
    """Keeps up to `workers` seats, and gives each job a free one."""

    def __init__(self, site: Site, workers: int, patience: float) -> None:
        self._workers = workers
        self._patience = patience
        self._shipper = Shipper(site)
        self._admission = Admission(site, workers)
        self._links: dict[str, tuple[Link, asyncio.Task[bool]]] = {}
        """For each node, its link and the task that admits it."""
        self._unfit: dict[str, str] = {}
        """Why each of these nodes is not used."""
        self._free: asyncio.Queue[Link] = asyncio.Queue()
        self._retiring: list[asyncio.Task[None]] = []
        self._seats = [asyncio.create_task(self._keep_seat()) for _ in range(workers)]
        self._manned_at = time.monotonic()
        self._said_waiting = False

    async def ready(self) -> None:
        """Return once there is a seat. Raises `EvoError` if there can be none."""
        self._free.put_nowait(await self._take_seat())

    async def run(self, job: Callable[[Bench], Awaitable[T]], *, fresh: bool) -> T:
        """What `job` gives on a sound node. A `SandboxError` from here is never the fault of the node."""
        for _ in range(_LOSSES):
            link = await self._take_seat()
            try:
                return await link.run(job, fresh=fresh)
            except NodeLostError:
                pass
            except SandboxError:
                if await self._passes(self._admission.check, link):
                    raise
            finally:
                self._free.put_nowait(link)
        raise MachineryError(f"{_LOSSES} nodes of the cluster have failed during one evaluation.")

    async def close(self) -> None:
        """Give back every seat, and leave nothing on the nodes."""
        tasks = [*self._seats, *(admitting for _, admitting in self._links.values())]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        closing = (link.close() for link, _ in self._links.values())
        await asyncio.gather(*closing, *self._retiring, self._admission.close())

    async def _keep_seat(self) -> None:
        while True:
            async with reserved_cpu(avoid=self._unfit) as node:
                if node is None or node in self._unfit:
                    continue
                if node not in self._links:
                    link = Link(node, self._workers, self._shipper)
                    self._links[node] = link, asyncio.create_task(self._passes(self._admission.admit, link))
                link, admitting = self._links[node]
                if await asyncio.shield(admitting):
                    self._free.put_nowait(link)
                    await link.lost.wait()
                    self._retire(link, "has failed. Its evaluations are done again.")

    async def _take_seat(self) -> Link:
        while True:
            try:
                async with asyncio.timeout(_LOOK_SECONDS):
                    while (link := await self._free.get()).lost.is_set():
                        pass
                    return link
            except TimeoutError:
                self._look_ahead()

    def _look_ahead(self) -> None:
        """Raise `EvoError` if no seat will come. Unlike a `MachineryError`, it is not tried again."""
        for seat in self._seats:
            if seat.done():
                seat.result()
        if self._links:
            return
        nodes, waited = cpus_by_node(), time.monotonic() - self._manned_at
        if nodes and nodes.keys() <= self._unfit.keys():
            reasons = (f"{node_name(node)}: {self._unfit[node]}" for node in nodes)
            raise EvoError("\n".join(["No node of the Ray cluster can run the tests.", *reasons]))
        if not nodes and waited > self._patience:
            raise EvoError("The Ray cluster has no node with a CPU. Add one, or raise executor.patience.")
        if waited > _QUIET_SECONDS and not self._said_waiting:
            self._said_waiting = True
            log.warning("Waiting for a free CPU on the Ray cluster.")

    async def _passes(self, test: Callable[[Link], Awaitable[None]], link: Link) -> bool:
        """Whether the node passes `test`. If not, it is never used again."""
        try:
            await test(link)
        except (EvoError, OSError) as error:
            self._unfit[link.node] = str(error)
            self._retire(link, f"is not used. {error}")
        return not link.lost.is_set()

    def _retire(self, link: Link, why: str) -> None:
        link.lost.set()
        if link.node in self._links and self._links[link.node][0] is link:
            del self._links[link.node]
            self._manned_at = time.monotonic()
            log.warning("%s %s", node_name(link.node), why)
            self._retiring.append(asyncio.create_task(link.close()))

"""The run's end of one node."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from evo.core.errors import MachineryError
from evo.evaluation.bench import Bench
from evo.evaluation.ray.cluster import node_name
from evo.evaluation.ray.node import Node
from evo.evaluation.ray.shipping import Shipper

T = TypeVar("T")
log = logging.getLogger(__name__)

_CLOSING_SECONDS = 30


class NodeLostError(MachineryError):
    """A node, or evo's process on it, has died. This says nothing about the job that it had."""


class Link:
    """Starts a `Node` on the Ray node with the id `node`, and calls it. `lost` is set when it is gone."""

    def __init__(self, node: str, workers: int, shipper: Shipper) -> None:
        self.node = node
        self.lost = asyncio.Event()
        self._shipper = shipper
        self._sent: dict[int, asyncio.Task[None]] = {}
        # It reserves no CPU, since each seat does. Cancelled jobs, while they end, are among its calls.
        options = {"num_cpus": 0, "max_concurrency": 4 * workers + 16, "enable_task_events": False}
        here = NodeAffinitySchedulingStrategy(node, soft=False)
        self._actor: Any = ray.remote(Node).options(scheduling_strategy=here, **options).remote()

    async def run(self, job: Callable[[Bench], Awaitable[T]], *, fresh: bool = False) -> T:
        """What `job` gives on one of the node's benches."""
        parcel = self._shipper.pack(job)
        for key, data in parcel.needs.items():
            if key not in self._sent:
                self._sent[key] = asyncio.create_task(self.call("keep", key, data))
            await asyncio.shield(self._sent[key])
        result: T = await self.call("run", parcel.data, fresh)
        return result

    async def call(self, method: str, *arguments: object) -> Any:
        """What a method of the `Node` gives or raises. Cancelling this cancels that."""
        reply = getattr(self._actor, method).remote(*arguments)
        try:
            return await reply
        except asyncio.CancelledError:
            ray.cancel(reply)
            raise
        except RayError as error:
            if isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
                raise error.cause from error
            self.lost.set()
            raise NodeLostError(str(error).strip().rpartition("\n")[2]) from error

    async def close(self) -> None:
        """Have the node tidy up, if it still can, and end its process."""
        self.lost.set()
        try:
            with suppress(NodeLostError):
                await asyncio.wait_for(self.call("close"), _CLOSING_SECONDS)
        except OSError as error:  # A time-out is one too.
            log.warning(
                "%s could not delete its evo-run-* folder of temporary files: %s",
                node_name(self.node),
                str(error) or f"It took over {_CLOSING_SECONDS} seconds.",
            )
        ray.kill(self._actor)
        await asyncio.gather(*self._sent.values(), return_exceptions=True)

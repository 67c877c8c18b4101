"""What runs on each node, as a Ray actor: a local executor on the node's own copy of the task."""

import asyncio
import tempfile
from collections.abc import Sequence
from contextlib import AsyncExitStack
from importlib import metadata
from pathlib import Path
from typing import Any, get_args

import ray

from evo import sandbox
from evo.core.errors import MachineryError
from evo.core.task import Task
from evo.evaluation.bench import Site
from evo.evaluation.executor import LocalExecutor
from evo.evaluation.preparation import prepare
from evo.evaluation.ray.shipping import own_values, unpack
from evo.repo import scratch_folder
from evo.repo.snapshot import PackedSnapshot
from evo.sandbox import Kind


def describe(site: Site) -> dict[str, object]:
    """What has to be the same on all machines, for them to give the same verdicts."""
    return {
        "version of evo": metadata.version("evo-search"),
        "test command": site.toolchain.test,
        "list of dependency folders": sorted(site.links),
    }


class Node:
    """One run's benches on one node. All its methods share an event loop."""

    def __init__(self) -> None:
        self._stack = AsyncExitStack()
        self._executor = LocalExecutor()
        self._values: dict[int, object] = {}
        self._busy: set[asyncio.Task[Any]] = set()

    async def open(
        self, task: Task, packed: PackedSnapshot, kind: Kind, hidden: Sequence[Path], workers: int
    ) -> dict[str, object]:
        """Get ready for jobs, in a sandbox that is no weaker than `kind`, and `describe` the site."""
        self._note_work(asyncio.current_task())
        scratch = self._stack.enter_context(scratch_folder())
        # Ray gives a killed run's sandboxes no time to tidy up. The next run deletes this folder.
        hidden, tempfile.tempdir = [*hidden, Path(tempfile.gettempdir())], str(scratch)
        own = kind if kind == "none" else await sandbox.choose(scratch)
        if get_args(Kind).index(own) > get_args(Kind).index(kind):
            raise MachineryError(f"Its best sandbox is `{own}`, and this run has `{kind}`.")
        session = Path(ray.get_runtime_context().get_temp_dir())
        site = await prepare(task, packed.unpack(scratch / "snapshot"), own, session, scratch, also=hidden)
        await self._executor.start(site, workers)
        self._stack.push_async_callback(self._executor.close)
        self._values |= own_values(site)
        return describe(site)

    async def keep(self, key: int, data: bytes) -> None:
        """Take in a lasting value."""
        self._values[key] = unpack(data, self._values)

    async def run(self, job: bytes, fresh: bool) -> object:
        """What the packed `job` gives on a bench."""
        work = asyncio.create_task(self._executor.run(unpack(job, self._values), fresh=fresh))
        self._note_work(work)
        try:
            return await asyncio.shield(work)
        finally:
            if not work.cancelling():  # A second cancel would cut its tidying up short.
                work.cancel()

    async def close(self) -> None:
        """End all work, and delete all files bar the cache of the task's `setup`."""
        for task in self._busy:
            if not task.cancelling():  # It is tidying up already.
                task.cancel()
        await asyncio.gather(*self._busy, return_exceptions=True)
        await self._stack.aclose()

    def _note_work(self, task: asyncio.Task[Any] | None) -> None:
        assert task
        self._busy.add(task)
        task.add_done_callback(self._busy.discard)

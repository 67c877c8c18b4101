"""Letting a node in. Otherwise its own faults, such as a missing package, would be put down to patches."""

import asyncio
from functools import partial

import ray

from evo.core.errors import MachineryError
from evo.evaluation.baseline import generous
from evo.evaluation.bench import Bench, Site, Timeouts
from evo.evaluation.executor import LocalExecutor
from evo.evaluation.ray.link import Link
from evo.evaluation.ray.node import describe

_ROUNDS = 5
"""A difference has to show so many times in a row. Fewer could be a flaky test."""


class Admission:
    """Holds each node against this machine, on which the task has been prepared as `site`."""

    def __init__(self, site: Site, workers: int) -> None:
        self._site = site
        self._workers = workers
        self._snapshot = ray.put(site.snapshot.pack())
        limits = generous(site.task)
        self._passing = partial(_passing, Timeouts(limits.run, limits.test, stop_at_hang=True))
        self._own_runs: list[asyncio.Task[frozenset[str]]] = []

    async def admit(self, link: Link) -> None:
        """Set the node up. Raises an `EvoError` that says why, if it is not fit for the task."""
        site = self._site
        self._own_run(0)
        theirs = await link.call("open", site.task, self._snapshot, site.sandbox, site.hidden, self._workers)
        for what, ours in describe(site).items():
            if theirs[what] != ours:
                raise MachineryError(f"Its {what} is {theirs[what]}, and that of this machine is {ours}.")
        await self.check(link)

    async def check(self, link: Link) -> None:
        """Raise `MachineryError` unless the same unpatched tests pass on the node as here."""
        differences: list[set[str]] = []
        for number in range(_ROUNDS):
            there = await link.run(self._passing, fresh=True)
            here = await asyncio.shield(self._own_run(number))
            found = {
                f"{test} passes {'only' if test in there else 'here, but not'} there" for test in here ^ there
            }
            differences.append(found)
            if not (steady := set.intersection(*differences)):
                return
        raise MachineryError(f"With no patch, {min(steady)}. Install the same packages on all machines.")

    async def close(self) -> None:
        """Stop the runs on this machine."""
        for run in self._own_runs:
            run.cancel()
        await asyncio.gather(*self._own_runs, return_exceptions=True)

    def _own_run(self, number: int) -> asyncio.Task[frozenset[str]]:
        async def run() -> frozenset[str]:
            await (executor := LocalExecutor()).start(self._site, 1)
            return await executor.run(self._passing, fresh=True)

        if number == len(self._own_runs):
            self._own_runs.append(asyncio.create_task(run()))
        return self._own_runs[number]


async def _passing(limits: Timeouts, bench: Bench) -> frozenset[str]:
    bench.checkout({})
    return (await bench.test(limits)).passed

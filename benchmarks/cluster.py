"""What `executor=ray` adds to each candidate, in CPU time. It needs the extra `ray`, and user namespaces.

    python -m benchmarks.cluster

The same candidates go through the cascade with one worker: locally, and on a node that cannot see the task.
"""

import asyncio
import sys
import time
from pathlib import Path

import psutil

from evo.core.candidate import Candidate
from evo.evaluation import Cascade, Executor, LocalExecutor, Syntax, Tests, measure_baseline, prepare
from evo.evaluation.ray import RayExecutor
from evo.repo import Editable, Snapshot, load_task, scratch_folder
from evo.sandbox import choose
from tests.clusters.cluster import ADDRESS, isolated
from tests.tasks import SHOP, task_folder

CANDIDATES = 100
FILLERS = 2000
"""Files that no candidate changes. They show that a job does not carry the snapshot."""


def _cpu_seconds() -> tuple[float, float]:
    """Of this process, and of all in the cluster's namespace, with those that have ended."""
    every = psutil.process_iter(["cpu_times"])
    return time.process_time(), sum(sum(each.info["cpu_times"][:4]) for each in every)


async def _measure(folder: str, executor: Executor) -> str:
    task = load_task(folder)
    with scratch_folder() as scratch:
        snapshot = Snapshot(task.repo, scratch / "snapshot")
        site = await prepare(task, snapshot, await choose(scratch), scratch / "run", scratch)
        began = _cpu_seconds()
        await executor.start(site, 1)
        start = _cpu_seconds()[1] - began[1]
        criteria = await measure_baseline(task, snapshot, site.toolchain, executor)
        stages = {"syntax": Syntax(), "tests": Tests()}
        cascade = Cascade(task, Editable(task, snapshot), criteria, stages, executor, traceable=False)
        cells = [f"{start:.1f}"]
        # A candidate that does not parse starts no process, so its cost is almost all overhead.
        for line in ("def (", "X = 1"):
            changes = ({"shop/tax.py": f"{SHOP['shop/tax.py']}{line}{n}\n"} for n in range(CANDIDATES + 1))
            first, *rest = (Candidate(snapshot, each) for each in changes)
            await cascade.evaluate(first)
            before = _cpu_seconds()
            for candidate in rest:
                await cascade.evaluate(candidate)
            cells += [
                f"{(b - a) * 1000 / CANDIDATES:.1f}" for a, b in zip(before, _cpu_seconds(), strict=True)
            ]
        await executor.close()
    return " | ".join(cells)


def main() -> None:
    """Start a cluster, and measure inside it."""
    with isolated() as cluster:
        fillers = {f"data/{number}.txt": f"{number}\n" * 1000 for number in range(FILLERS)}
        task = task_folder(cluster.private / "shop", SHOP | fillers)
        cluster.add_node("head", head=True, cpus=0)
        cluster.add_node("far", blind=True)
        argv = [sys.executable, "-m", "benchmarks.cluster", task]
        cluster.start(argv, env={"PYTHONPATH": str(Path(__file__).parents[1])}, stdout=None).wait()


if __name__ == "__main__" and sys.argv[1:]:
    print("executor | start (s) | unparsable: driver, all (ms) | tested: driver, all (ms)")
    print("local |", asyncio.run(_measure(sys.argv[1], LocalExecutor())))
    print("ray |", asyncio.run(_measure(sys.argv[1], RayExecutor(ADDRESS))))
elif __name__ == "__main__":
    main()

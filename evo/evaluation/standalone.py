"""A task's benches and its cascade, with no search and no journal around them."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from evo.core.task import Task
from evo.evaluation.baseline import measure_baseline
from evo.evaluation.cascade import Cascade
from evo.evaluation.executor import Executor, LocalExecutor
from evo.evaluation.preparation import prepare
from evo.evaluation.stages import Lint, Score, Stage, Syntax, Tests
from evo.evaluation.toolchain import Toolchain, require_consent
from evo.repo import Editable, Snapshot, scratch_folder
from evo.sandbox import Kind, choose


@dataclass(frozen=True)
class Workshop:
    """A task whose `setup` has run, and benches on which to test it."""

    task: Task
    snapshot: Snapshot
    editable: Editable
    toolchain: Toolchain
    executor: Executor


@asynccontextmanager
async def workshop(
    task: Task, *, sandbox: Kind | None = None, workers: int = 1, leave_out: Sequence[Path] = ()
) -> AsyncIterator[Workshop]:
    """Benches for `task`, whether or not a test fails. With no `sandbox`, the strongest one that works."""
    require_consent(task, sandbox)
    with scratch_folder() as scratch:
        snapshot, executor = Snapshot(task.repo, scratch / "snapshot", leave_out=leave_out), LocalExecutor()
        site = await prepare(task, snapshot, sandbox or await choose(scratch), scratch / "run", scratch)
        await executor.start(site, workers)
        try:
            yield Workshop(task, snapshot, Editable(task, snapshot), site.toolchain, executor)
        finally:
            await executor.close()


@asynccontextmanager
async def judging(
    task: Task, *, sandbox: Kind | None = None, workers: int = 1, wish: bool = False
) -> AsyncIterator[tuple[Cascade, Snapshot]]:
    """The default cascade for `task`, and the snapshot that its candidates lie on.

    Raises `InputError` for a task whose tests cannot run, or all pass although it is no `wish`.
    """
    async with workshop(task, sandbox=sandbox, workers=workers) as shop:
        criteria = await measure_baseline(task, shop.snapshot, shop.toolchain, shop.executor, wish=wish)
        stages: dict[str, Stage] = {"syntax": Syntax(), "lint": Lint(), "tests": Tests(), "score": Score()}
        cascade = Cascade(task, shop.editable, criteria, stages, shop.executor, traceable=False)
        try:
            yield cascade, shop.snapshot
        finally:
            await cascade.close()

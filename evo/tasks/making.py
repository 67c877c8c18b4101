"""What all ways of making tasks share: a task is built apart, checked, and only then put in its place."""

import re
import shutil
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from evo.core.candidate import Changes
from evo.core.errors import EvoError, InputError
from evo.core.report import COMMAND, Report
from evo.core.task import Task
from evo.evaluation import Bench, Workshop, workshop
from evo.evaluation.baseline import generous
from evo.evaluation.bench import Timeouts
from evo.evaluation.criteria import EVERYTHING
from evo.repo import scratch_folder
from evo.sandbox import Kind, discard
from evo.tasks.checking import check
from evo.tasks.drafts import Draft

CANNOT_RUN = "its tests cannot run"

Build = Callable[[Path], Awaitable[Sequence[Draft]]]
"""Fills the folder that it is given with a repository, and returns drafts for it, the best first."""


class UnfitError(InputError):
    """No sound task can be made of this. `reason` is a few words, by which such cases are counted."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(detail)
        self.reason = reason


@dataclass(frozen=True)
class Outcome:
    """What came of one commit, fault or instance. A task is `kept` if its folder was there already."""

    name: str
    state: Literal["made", "kept", "passed over"]
    reason: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Maker:
    """Makes tasks in the folder `out`, with `settings` in each one's task.yaml."""

    out: Path
    settings: Mapping[str, Any] = field(default_factory=dict)
    sandbox: Kind | None = None
    workers: int = 1

    def has(self, name: str) -> bool:
        """Whether the task is there already."""
        return (self.out / name).exists()

    def copying(self, tree: Path) -> "Maker":
        """A maker of tasks that are taken from `tree`, and whose candidates must not read it."""
        return replace(self, settings={**self.settings, "copy_of": str(tree.resolve())})

    def open(self, repo: Path, **settings: Any) -> AbstractAsyncContextManager[Workshop]:
        """Benches on which to test `repo`."""
        task = Task(repo.name, repo, **{**self.settings, **settings})
        return workshop(task, sandbox=self.sandbox, workers=self.workers, leave_out=[self.out.resolve()])

    async def make(self, name: str, build: Build) -> Outcome:
        """Keep the first of `build`'s drafts that passes its check."""
        if self.has(name):
            return Outcome(name, "kept")
        with scratch_folder() as scratch:
            folder = scratch / "task" / name
            (folder / "repo").mkdir(parents=True)
            try:
                proof = await self._prove(folder, await build(folder / "repo"))
            except UnfitError as error:
                return Outcome(name, "passed over", error.reason, str(error))
            except EvoError as error:
                return Outcome(name, "passed over", CANNOT_RUN, str(error))
            _publish(folder, self.out / name)
        return Outcome(name, "made", detail=proof)

    async def _prove(self, folder: Path, drafts: Sequence[Draft]) -> str:
        try:
            return await check(drafts[0].save(folder), sandbox=self.sandbox, workers=self.workers)
        except InputError as error:
            if drafts[1:]:
                return await self._prove(folder, drafts[1:])
            raise UnfitError("it fails its check", str(error)) from None


def _publish(folder: Path, target: Path) -> None:
    """Move a finished task to `target`, where it appears whole or not at all."""
    partial = target.with_name(f".{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            discard(partial)
            shutil.move(folder, partial)
            partial.rename(target)
        finally:
            discard(partial)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}. Name another folder.") from None


@contextmanager
def unfit_if_it_fails(reason: str) -> Iterator[None]:
    """Have a failure in the block counted under `reason`."""
    try:
        yield
    except EvoError as error:
        raise UnfitError(reason, str(error).removeprefix("start: ")) from None


def label(repo: Path) -> str:
    """The start of the names of the tasks that are made of `repo`."""
    return re.sub(r"[^\w.-]+", "-", repo.name.removesuffix(".git")).strip("-.")[:60] or "task"


async def outcomes(shop: Workshop, changes: Changes, limits: Timeouts | None = None, **how: Any) -> Report:
    """One run of the tests, with `changes`. `how` is as for `Bench.test`."""

    async def run(bench: Bench) -> Report:
        bench.checkout(changes)
        return await bench.test(limits or generous(shop.task), **how)

    return await shop.executor.run(run)


def require_working(report: Report) -> None:
    """Raise `UnfitError` unless the tests of the right code came to their end, and some of them passed."""
    if report.passed and not (report.timed_out or COMMAND in report.failed or EVERYTHING in report.unbuilt):
        return
    errors = [*(error for each in report.unbuilt.values() for error in each), *report.failed.values()]
    raise UnfitError(CANNOT_RUN, errors[0].message if errors else "No test passes.")


def unmended(before: Report, after: Report) -> list[str]:
    """The tests that the known fix does not make pass, and that no other patch can be asked to."""
    known = {*before.passed, *before.failed} - {COMMAND}
    gone = {test for test in known - after.passed if "::" in test}
    return sorted({*gone, *after.failed, *after.unbuilt})

"""Testing a merged tree against the one that it would replace."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence, Set
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from evo.branches.copies import copy_task
from evo.branches.repository import Repository
from evo.core.candidate import Candidate
from evo.core.report import Report
from evo.core.task import Task
from evo.evaluation import Bench, Criteria, Workshop, workshop
from evo.evaluation.baseline import generous
from evo.evaluation.criteria import selects
from evo.evaluation.grading import grade
from evo.repo import load_task, scratch_folder
from evo.sandbox import Kind, insist

log = logging.getLogger(__name__)

OUT_OF_TIME = "(the tests ran out of time)"


@dataclass(frozen=True)
class Tester:
    """Runs the tests of `task` on trees of `repo`, each on a new copy."""

    repo: Repository
    task: Task
    confined: bool
    way_out: str = "--sandbox none"
    """What to type to go without a sandbox."""
    _reports: dict[object, Report] = field(default_factory=dict, init=False)

    def report(self, tree: str, command: str | None = None, also: tuple[str, ...] = ()) -> Report:
        """What the tests, or those of another `command`, do on `tree`. The files `also` are run too."""

        async def test(bench: Bench) -> Report:
            bench.checkout({})
            return await bench.test(generous(self.task), also=also)

        async def run() -> Report:
            async with self._workshop(tree, command) as shop:
                return await shop.executor.run(test, fresh=True)

        if (key := (tree, command, also)) not in self._reports:
            self._reports[key] = asyncio.run(run())
        return self._reports[key]

    def failing(self, old: str, new: str, searched: Sequence[Criteria], written: Sequence[str]) -> list[str]:
        """The tests that fail on the tree `new`, though they pass on `old`, are new, or were `searched` for.

        Those in the `written` files have to run.
        """
        before = self.report(old)
        criteria = _criteria(self.task, before, searched)

        async def run() -> list[str]:
            async with self._workshop(new, None) as shop:
                files = {path: shop.snapshot[path] for path in written if path in shop.snapshot}
                grading = partial(grade, replace(shop.task, hidden=files), criteria, Candidate(shop.snapshot))
                verdict = await shop.executor.run(grading, fresh=True)
            return [] if verdict.passed else list(verdict.failing) or [OUT_OF_TIME]

        failing = asyncio.run(run())
        _note(before, criteria, searched, written)
        return failing

    @asynccontextmanager
    async def _workshop(self, tree: str, command: str | None) -> AsyncIterator[Workshop]:
        task = replace(self.task, test=command or self.task.test, hidden={})
        with scratch_folder() as scratch:
            kind: Kind = await insist(self.way_out, scratch) if self.confined else "none"
            copy = load_task(str(copy_task(self.repo, task, tree, scratch / task.name)))
            async with workshop(copy, sandbox=kind) as shop:
                yield shop


def _criteria(task: Task, before: Report, searched: Sequence[Criteria]) -> Criteria:
    def wanted(test: str) -> bool:
        """A file that does not import fails under its own name, and stands for the tests in it."""
        return any(
            any(selects([test], target) for target in each.targets)
            or (selects(each.awaited, test) and not each.sets_aside(test))
            for each in searched
        )

    aside = Criteria(generous(task), ignore=task.ignore, flaky=_union([each.flaky for each in searched]))
    failing = {*before.failed, *before.unbuilt}
    excused = _union([each.excused for each in searched[-1:]]) | {
        each for each in failing if not wanted(each)
    }
    return replace(
        aside,
        kept=frozenset(test for test in before.passed if not aside.sets_aside(test)),
        targets=frozenset(test for test in before.failed if "::" in test and wanted(test)),
        excused=excused,
        skippable=before.skipped,
    )


def _note(before: Report, criteria: Criteria, searched: Sequence[Criteria], written: Sequence[str]) -> None:
    if excused := sorted(criteria.excused & {*before.failed, *before.unbuilt}):
        log.info("Not counted, since they fail without the patch too: %s", some(excused))
    seen = {*before.passed, *before.failed, *before.skipped}
    targets = _union([each.targets for each in searched]) - seen
    if missing := sorted(test for test in targets if not selects([*before.unbuilt, *written], test)):
        log.warning("The patch was also for tests that are not committed, and did not run: %s", some(missing))


def _union(sets: Sequence[Set[str]]) -> frozenset[str]:
    return frozenset().union(*sets)


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few of `names`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")

"""Testing a merged tree against the one that it would replace."""

import logging
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import partial
from pathlib import Path

from evo.branches.copies import copy_task
from evo.branches.repository import Repository
from evo.core.candidate import Candidate
from evo.core.report import Report
from evo.core.task import Task
from evo.evaluation import Bench, Criteria, workshop
from evo.evaluation.baseline import generous
from evo.evaluation.criteria import selects
from evo.evaluation.grading import grade
from evo.journal.records import Grade
from evo.repo import load_task, scratch_folder
from evo.sandbox import Kind, insist

log = logging.getLogger(__name__)


async def check(
    repo: Repository,
    task: Task,
    trees: tuple[str, str],
    *,
    searched: Sequence[Criteria],
    written: Sequence[str],
    confined: bool,
) -> Grade:
    """Whether the second of `trees` keeps what the first passes, and passes what was `searched` for.

    So must every test that is new in it, and those in the `written` files have to run.
    """
    with scratch_folder() as scratch:
        kind: Kind = await insist("--sandbox none", scratch) if confined else "none"

        def copy(tree: str, folder: Path) -> Task:
            return load_task(str(copy_task(repo, replace(task, hidden={}), tree, folder / task.name)))

        async with workshop(copy(trees[0], scratch / "base"), sandbox=kind) as shop:
            before = await shop.executor.run(partial(_test, task), fresh=True)
        criteria = _criteria(task, before, searched)
        async with workshop(copy(trees[1], scratch / "merged"), sandbox=kind) as shop:
            files = {path: shop.snapshot[path] for path in written if path in shop.snapshot}
            grading = partial(grade, replace(shop.task, hidden=files), criteria, Candidate(shop.snapshot))
            verdict = await shop.executor.run(grading, fresh=True)
    _note(before, criteria, searched, written)
    return verdict


async def _test(task: Task, bench: Bench) -> Report:
    bench.checkout({})
    return await bench.test(generous(task))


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

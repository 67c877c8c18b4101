"""Running the unpatched repository's tests, to learn what a patch has to achieve."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from evo.core.awaiting import all_of
from evo.core.candidate import Files
from evo.core.report import COMMAND, Report
from evo.core.task import Task
from evo.evaluation import diagnosis
from evo.evaluation.bench import Bench, Timeouts
from evo.evaluation.criteria import EVERYTHING, Criteria, selects
from evo.evaluation.executor import Executor
from evo.evaluation.lint import lint
from evo.evaluation.runners import NOT_RUN
from evo.evaluation.toolchain import Toolchain

log = logging.getLogger(__name__)

_BRIEF_SECONDS = 2


def generous(task: Task) -> Timeouts:
    """The limits for tests whose duration is not known."""
    return Timeouts(run=task.timeout or 900, test=task.timeout or 30)


@dataclass
class _Runs:
    """The runs of the unpatched tests so far: `cold` ones in a new interpreter, `warm` ones in a fork."""

    executor: Executor
    limits: Timeouts
    cold: list[Report] = field(default_factory=list)
    warm: list[Report] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    async def add(self, *, cold: int = 0, warm: int = 0) -> None:
        kinds = [True] * cold + [False] * warm
        job = partial(_timed_run, self.limits)
        runs = await all_of(self.executor.run(job, fresh=fresh) for fresh in kinds)
        self.cold += [report for report, _ in runs[:cold]]
        self.warm += [report for report, _ in runs[cold:]]
        self.seconds += [seconds for _, seconds in runs]

    async def begin(self) -> None:
        """A cold run and a warm one. If that is brief, its repeats do not wait for the cold one to end."""

        async def warm() -> None:
            await self.add(warm=1)
            if self.seconds[-1] < _BRIEF_SECONDS and not (self.warm[0].hung or self.warm[0].timed_out):
                await self.repeat()

        await all_of([self.add(cold=1), warm()])

    async def repeat(self) -> None:
        """More runs catch more flaky tests. On one bench they cost less than starting another does."""
        while len(self.warm) < (8 if min(self.seconds) < 0.1 else 2):
            await self.add(warm=1)


async def _timed_run(limits: Timeouts, bench: Bench) -> tuple[Report, float]:
    bench.checkout({})
    began = time.monotonic()
    return await bench.test(limits), time.monotonic() - began


async def _try_linter(seconds: float, bench: Bench) -> None:
    bench.checkout({})
    await lint(bench.box, bench.toolchain, [], timeout=seconds)


async def measure_baseline(
    task: Task, files: Files, toolchain: Toolchain, executor: Executor, *, wish: bool = False
) -> Criteria:
    """The criteria for `task`. Raises `InputError` if its tests cannot run, or all pass for no `wish`."""
    runs = await _first_runs(task, executor)
    first = runs.cold[0]
    expected = _expect(task, first, runs.limits)
    diagnosis.check_runs(task, files, toolchain, first, expected)
    if task.lint:
        await executor.run(partial(_try_linter, runs.limits.run))

    await runs.repeat()
    if _unsteady([*runs.cold, *runs.warm]):
        await runs.add(cold=5)
    flaky = _unsteady(runs.cold) | _unsteady(runs.warm)

    criteria = replace(
        expected,
        timeouts=_timeouts(task, runs),
        kept=expected.kept - flaky,
        targets=expected.targets - flaky,
        awaited=frozenset(group for group in expected.awaited if (group or COMMAND) not in flaky),
        flaky=flaky,
        cold=bool(_unsteady([first, runs.warm[0]]) - flaky),
    )
    criteria = replace(criteria, blind=not (criteria.targets or criteria.awaited or task.score))
    diagnosis.check_wish(task, first, criteria, may_be_blind=wish or task.blind)
    could_be_luck = (criteria.targets or criteria.awaited) and not criteria.awaited & first.unbuilt.keys()
    return replace(criteria, repeats=(3 if min(runs.seconds) < 1 else 1) if could_be_luck else 0)


async def _first_runs(task: Task, executor: Executor) -> _Runs:
    """The first runs, under limits that let them get past a test that hangs."""
    limits = generous(task)
    runs = _Runs(executor, replace(limits, stop_at_hang=True))
    await runs.begin()
    first = runs.cold[0]
    if first.hung or (first.timed_out and COMMAND not in first.failed):
        log.warning(
            "A test is taken to hang, after %g seconds. If it is only slow, raise `timeout` in task.yaml.",
            limits.test,
        )
        each = max(min(limits.test / 10, 2), 10 * first.slowest)
        runs = _Runs(executor, replace(limits, test=min(each, limits.test)))
        await runs.add(cold=1, warm=1)
    return runs


def _expect(task: Task, report: Report, limits: Timeouts) -> Criteria:
    """What a patch has to achieve, as far as one run can tell."""
    wish = Criteria(limits, must_pass=task.must_pass, ignore=task.ignore)
    # A file or a command that breaks down fails under its own name, and once mended reports single tests.
    groups = {*report.unbuilt, *(test for test in report.failed if "::" not in test)}
    singles = report.failed.keys() - groups
    ran = {*report.passed, *singles}
    unseen = {each for each in task.must_pass or () if not any(selects([each], test) for test in ran)}
    awaited = {group for group in groups if wish.counts(group or COMMAND)} | unseen
    needed = {group for group in groups if any(selects([group], each) for each in awaited)}
    targets = frozenset(filter(wish.counts, singles))
    return replace(
        wish,
        kept=frozenset(test for test in report.passed if not wish.sets_aside(test)),
        targets=targets,
        awaited=frozenset(EVERYTHING if group == COMMAND else group for group in awaited),
        excused=frozenset((singles - targets) | (groups - needed)),
        skippable=report.skipped | {test for test in singles if report.failed[test] == NOT_RUN},
    )


def _unsteady(reports: Sequence[Report]) -> frozenset[str]:
    """The tests that passed in some of `reports` and not in all, bar cases that only changed their id."""
    passes = [report.passed for report in reports]
    return frozenset(
        test
        for test in frozenset.union(*passes) - frozenset.intersection(*passes)
        if "[" not in test or any(test in each.failed or test in each.skipped for each in reports)
    )


def _timeouts(task: Task, runs: _Runs) -> Timeouts:
    first, seconds = runs.cold[0], max(runs.seconds)
    limits = replace(runs.limits, stop_at_hang=not first.hung)
    if task.timeout or first.timed_out:
        return limits
    if first.unbuilt or COMMAND in first.failed or NOT_RUN in first.failed.values():
        return replace(limits, run=max(120, 10 * seconds))  # It stopped early, so its time says little.
    return replace(limits, run=10 + 5 * seconds, test=max(2, 10 * first.slowest), patient=not first.hung)

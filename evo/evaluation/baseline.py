"""Running the unpatched repository's tests, to learn what a patch has to achieve."""

import asyncio
import re
import time
from collections.abc import Sequence
from dataclasses import replace

from evo.core.candidate import Files
from evo.core.errors import InputError, did_you_mean
from evo.core.report import COMMAND, Report
from evo.core.task import Task
from evo.evaluation.bench import Bench, Timeouts
from evo.evaluation.criteria import Criteria, selects
from evo.evaluation.executor import Executor
from evo.evaluation.lint import lint
from evo.evaluation.toolchain import Toolchain, pytest_arguments

UNKNOWN = Timeouts(run=900, test=60)
"""For a suite whose duration is not known yet."""
_MISSING_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)")


async def measure_baseline(task: Task, files: Files, toolchain: Toolchain, executor: Executor) -> Criteria:
    """The criteria for `task`. Raises `InputError` if its tests cannot run, or leave nothing to do."""
    limits = Timeouts(task.timeout, task.timeout) if task.timeout else UNKNOWN
    durations: list[float] = []

    async def run(bench: Bench) -> Report:
        bench.checkout({})
        began = time.monotonic()
        report = await bench.test(limits)
        durations.append(time.monotonic() - began)
        return report

    async def repeat(times: int, *, fresh: bool) -> list[Report]:
        return await asyncio.gather(*(executor.run(run, fresh=fresh) for _ in range(times)))

    cold, warm = await asyncio.gather(repeat(1, fresh=True), repeat(2, fresh=False))
    first = cold[0]
    _check_runs(task, files, toolchain, first)
    if task.lint:
        await executor.run(lambda bench: lint(bench.box, toolchain, [], timeout=limits.run), fresh=True)
    if min(durations) < 0.1:  # More runs catch more flaky tests, and cost next to nothing here.
        warm += await repeat(6, fresh=False)
    if _unsteady([*cold, *warm]):
        cold += await repeat(5, fresh=True)
    flaky = _unsteady(cold) | _unsteady(warm)

    failing = frozenset(first.failed) - flaky
    wanted = {test for test in (*failing, *first.unbuilt) if _wanted(task, test)}
    required = {test for test in first.passed - flaky if not selects(task.ignore, test)} | (wanted & failing)
    _check_wish(task, first, wanted, flaky)
    return Criteria(
        required=frozenset(required),
        unbuilt=frozenset(wanted - failing),
        excused=frozenset({*failing, *first.unbuilt} - wanted),
        flaky=flaky,
        ignore=task.ignore,
        timeouts=replace(
            limits if task.timeout else _derived(first, max(durations)), stop_at_hang=not first.hung
        ),
        cold=bool(_unsteady([first, warm[0]]) - flaky),
    )


def _unsteady(reports: Sequence[Report]) -> frozenset[str]:
    """The tests that passed in some of `reports` and not in all."""
    passes = [report.passed for report in reports]
    return frozenset.union(*passes) - frozenset.intersection(*passes)


def _wanted(task: Task, test: str) -> bool:
    if selects(task.ignore, test):
        return False
    if task.must_pass is None or test in ("", COMMAND):
        return True
    return selects(task.must_pass, test) or any(selects([test], pattern) for pattern in task.must_pass)


def _derived(report: Report, seconds: float) -> Timeouts:
    if report.unbuilt or COMMAND in report.failed:  # It stopped early, so its time says little.
        return Timeouts(run=max(120, 10 * seconds), test=UNKNOWN.test)
    return Timeouts(run=10 + 5 * seconds, test=max(2, 10 * report.slowest))


def _check_runs(task: Task, files: Files, toolchain: Toolchain, report: Report) -> None:
    cannot = f"The tests of {task.name} cannot run with `{toolchain.test}`."
    if report.timed_out and not report.passed:
        raise InputError(f"{cannot} They do not end within the time limit. Raise `timeout` in task.yaml.")
    broken = report.failed.get(COMMAND)
    alone = broken and len(report.failed) == 1 and not report.passed and not report.unbuilt
    if broken and alone and (pytest_arguments(toolchain.test) is not None or _not_found(broken.message)):
        raise InputError(f"{cannot} {broken.message}\nName a command that works with `test=`.")
    own = {part.removesuffix(".py") for path in files for part in path.split("/")}
    errors = [error for at, each in report.unbuilt.items() if _wanted(task, at) for error in each]
    for error in (*errors, *filter(None, [broken])):
        missing = _MISSING_MODULE.search(error.message)
        if missing and missing[1] not in own and not re.search(rf"\b{missing[1]}\b", task.goal):
            raise InputError(
                f"{cannot} They import {missing[1]}, which is not installed in {toolchain.python}. "
                "Install it in a .venv in the repository, or set `python`, `setup` or `ignore` in task.yaml. "
                "If the patch is to supply it, name it in the goal."
            )


def _not_found(message: str) -> bool:
    return bool(
        re.search(r"with status 12[67]\b|can't open file|No rule to make target|Missing script", message)
    )


def _check_wish(task: Task, report: Report, wanted: set[str], flaky: frozenset[str]) -> None:
    known = {*report.passed, *report.failed, *report.skipped, *report.unbuilt}
    for pattern in task.must_pass or ():
        blocked = any(pattern.startswith(prefix) for prefix in report.unbuilt)
        if not blocked and not any(selects([pattern], test) for test in known):
            raise InputError(
                f"must_pass: no test is named '{pattern}'. {did_you_mean(pattern, sorted(known)[:500])}"
            )
    if not wanted and not task.score:
        aside = f" ({len(flaky)} flaky ones are set aside)" if flaky else ""
        raise InputError(
            f"No test of {task.name} that counts fails{aside}, so no patch could be told from none. "
            "Add a test that fails until the goal is met, or a `score` command to maximise."
        )

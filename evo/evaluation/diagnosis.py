"""Refuses a task on which every method would score alike, and says why."""

import re

from evo.core.candidate import Files
from evo.core.errors import InputError, did_you_mean
from evo.core.report import COMMAND, Report
from evo.core.task import Task
from evo.evaluation.criteria import Criteria, selects
from evo.evaluation.toolchain import Toolchain, pytest_arguments

_NOT_FOUND = re.compile(
    r"with status 12[67]\b|can't open file|cannot open \S+: No such file|No rule to make target"
    r"|Missing script|no tests ran"
)
_MISSING = {
    re.compile(r"(?:ModuleNotFoundError|python[\d.]*): No module named '?(\w+)"): "the module {}",
    re.compile(r"^fixture '(\w+)' not found", re.MULTILINE): "a plug-in with the fixture {}",
    re.compile(r"(async) def functions are not natively supported"): "a plug-in for {} tests",
}


def check_runs(task: Task, files: Files, toolchain: Toolchain, report: Report, criteria: Criteria) -> None:
    """Raise `InputError` if `report`, of the unpatched code, shows a fault that no patch can mend."""
    cannot = f"The tests of {task.name} cannot run with `{toolchain.test}`."
    if report.timed_out and not report.passed:
        raise InputError(f"{cannot} They do not end within the time limit. Raise `timeout` in task.yaml.")
    if list(report.failed) == [COMMAND] and not report.passed and not report.unbuilt:
        message = report.failed[COMMAND].message
        # pytest's own statuses are for bad usage and for no tests. A crash may well be the code's fault.
        by_pytest = pytest_arguments(toolchain.test) is not None and re.search(r"status [3-5]\.", message)
        if by_pytest or _NOT_FOUND.search(message):
            raise InputError(f"{cannot} {message}\nName a command that works with `test=`.")

    own = {part.removesuffix(".py") for path in files for part in path.split("/")}
    own |= set(re.findall(r"\w+", task.goal))
    errors = [error for at, each in report.unbuilt.items() if not criteria.sets_aside(at) for error in each]
    errors += [failure for test, failure in report.failed.items() if criteria.counts(test)]
    for pattern, what in _MISSING.items():
        for name in (name for error in errors for name in pattern.findall(error.message) if name not in own):
            raise InputError(
                f"{cannot} They need {what.format(name)}, which is not installed in {toolchain.python}. "
                "If the patch is to supply it, name it in goal=. Otherwise install it in a .venv in the "
                "repository, or set `python`, `setup` or `ignore` in task.yaml."
            )


def check_wish(task: Task, report: Report, criteria: Criteria, *, may_be_blind: bool) -> None:
    """Raise `InputError` if `must_pass` names no test, or if there is nothing for a patch to achieve."""
    known = {*report.passed, *report.failed, *report.skipped, *report.unbuilt}
    for pattern in task.must_pass or ():
        if not any(selects([pattern], test) or selects([test], pattern) for test in known):
            raise InputError(
                f"must_pass: no test is named '{pattern}'. {did_you_mean(pattern, sorted(known)[:500])}"
            )
    if criteria.blind and not may_be_blind:
        aside = f" ({len(criteria.flaky)} flaky ones are set aside)" if criteria.flaky else ""
        raise InputError(
            f"No test of {task.name} that counts fails{aside}, so no patch could be told from none. "
            "Add a test that fails until the goal is met, or a `score` command to maximise; "
            "or say what you want with goal=, and a model writes the tests."
        )
    if not (criteria.targets or criteria.awaited or criteria.kept):
        raise InputError(f"No test of {task.name} counts. To go by the score alone, set `test` to `true`.")

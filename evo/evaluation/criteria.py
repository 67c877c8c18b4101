"""What counts as passing, and how a test report is held against that."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from evo.core.evaluation import Evaluation
from evo.core.report import COMMAND, Failure, Report
from evo.evaluation.bench import Timeouts

MAX_FAILURES = 32
"""An evaluation keeps the messages of at most so many failures."""

EVERYTHING = ""
"""The group of all tests."""

SILENT = Failure("The test was skipped or did not report, so it has not passed.")

_Errors = Mapping[str, tuple[Failure, ...]]


def selects(patterns: Iterable[str], test: str) -> bool:
    """Whether a pattern names `test`: in full, by a glob, or by its folder, file, class or function."""
    return any(
        pattern in (test, EVERYTHING)
        or test.startswith((f"{pattern.rstrip('/')}/", f"{pattern}::", f"{pattern}[", f"{pattern} > "))
        or fnmatchcase(test, pattern)
        for pattern in (each.removeprefix("./") for each in patterns)
    )


@dataclass(frozen=True)
class Criteria:
    """What the unpatched repository's tests showed, and the task asks."""

    timeouts: Timeouts
    kept: frozenset[str] = frozenset()
    """Tests that pass at the start, and have to stay so."""
    targets: frozenset[str] = frozenset()
    """Tests that fail at the start, and have to pass."""
    awaited: frozenset[str] = frozenset()
    """Groups of tests that have to pass too, but are unknown: at the start they do not build, or crash."""
    must_pass: tuple[str, ...] | None = None
    """Of the tests that turn up later, those that count; `None` for all."""
    excused: frozenset[str] = frozenset()
    """Tests and groups that fail at the start and need not pass."""
    flaky: frozenset[str] = frozenset()
    ignore: tuple[str, ...] = ()
    skippable: frozenset[str] = frozenset()
    """Tests that the start skips, or does not get to."""
    cold: bool = False
    """The tests behave otherwise in a forked interpreter, so each run needs a new one."""
    repeats: int = 0
    """How many more runs have to bear out a pass."""
    blind: bool = False
    """No test shows the goal, and there is no score. So a pass says only that nothing broke."""
    guided: bool = False
    """A model wrote the tests that have to pass. They earn nothing while one of `kept` fails."""

    def judge(self, report: Report, so_far: Evaluation) -> Evaluation:
        """`so_far`, with the verdict on `report`.

        A known test weighs 1, and so does an awaited group, whatever turns up in it. All other failures
        together weigh less than 1. So bringing failing tests to light never lowers the fitness.
        """
        known = self.kept | self.targets
        errors = {group: each for group, each in report.unbuilt.items() if not self.sets_aside(group)}
        failed = {test: failure for test, failure in report.failed.items() if self.counts(test)}
        passed = self._passed(report)
        new = {*passed, *failed, *errors} - known - {EVERYTHING}
        if passed and not failed and not errors:
            passed.add(COMMAND)

        groups = {group: _members(group, new, passed) for group in sorted(self.awaited)}
        found = set().union(*groups.values())
        surprises = len({*failed, *errors} - known - found - self.awaited)
        earned = len(known & passed) + sum(_credit(*each, passed, errors) for each in groups.items())
        if self.guided and not self.kept <= passed:
            earned = len(self.kept & passed)
        weight = len(known) + len(groups) + surprises / (surprises + 1)

        tests = {*known, *found, *failed, *(group or COMMAND for group in groups if not groups[group])}
        failures = _by_name(errors) | dict(sorted(failed.items()))
        failing = frozenset({*failures, *(tests - passed - ({COMMAND} if failures else set()))})
        late = report.timed_out or (report.hung and self.timeouts.stop_at_hang)
        return replace(
            so_far,
            fitness=earned / (weight or 1),
            tests_passed=len(tests & passed),
            tests_total=len(tests),
            failing=failing,
            failures=_sample(failures or dict.fromkeys(sorted(failing), SILENT)),
            rejected="The tests ran out of time." if late else None,
        )

    def counts(self, test: str) -> bool:
        """Whether `test` has to pass, if it runs."""
        if test in self.kept or test in self.targets:
            return True
        wanted = self.must_pass is None or test == COMMAND or selects(self.must_pass, test)
        return wanted and not self.sets_aside(test)

    def sets_aside(self, test: str) -> bool:
        """Whether a test or a group is flaky, excused or ignored."""
        file = test.partition("::")[0]
        return test in self.flaky or bool({test, file} & self.excused) or selects(self.ignore, test)

    def _passed(self, report: Report) -> set[str]:
        passed = {test for test in report.passed if self.counts(test)}
        passed |= report.skipped & self.skippable & self.targets
        # The id of a parametrised case may hold a value that the patch changes, or a random one.
        # So a case that is gone passes if a new case of the same test does, one for one.
        known = self.kept | self.targets
        new = report.passed - known - self.excused - self.flaky
        spare = Counter(test.partition("[")[0] for test in new)
        for test in sorted(known - report.passed - report.skipped - report.failed.keys()):
            if spare[function := test.partition("[")[0]]:
                spare[function] -= 1
                passed.add(test)
        return passed


def _members(group: str, tests: Set[str], passed: Set[str]) -> set[str]:
    """The `tests` in `group`. A lone failure under its own name says only that it broke down."""
    members = {test for test in tests if selects([group], test)}
    return members & passed if members == {group or COMMAND} else members


def _credit(group: str, members: Set[str], passed: Set[str], errors: _Errors) -> float:
    """Up to a half for fewer build errors, and the other half for the tests that pass once it builds."""
    if count := sum(len(each) for at, each in errors.items() if selects([at], group)):
        return 0.5 / (1 + count)
    if members:
        return 0.5 + 0.5 * len(members & passed) / len(members)
    return float(group == EVERYTHING and COMMAND in passed)


def _by_name(errors: _Errors) -> dict[str, Failure]:
    """Build errors under names that hold no line number, so that they stay the same from patch to patch."""
    named: dict[str, Failure] = {}
    seen: Counter[str] = Counter()
    for group, failures in sorted(errors.items()):
        for failure in failures:
            where = failure.frames[0].path if failure.frames else "build"
            name = group or f"{where}: {failure.message.partition(chr(10))[0][:120]}"
            seen[name] += 1
            named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = failure
    return named


def _sample(failures: dict[str, Failure]) -> dict[str, Failure]:
    """Spread over all of them, since neighbours tend to share a fault."""
    return dict(list(failures.items())[:: -(-len(failures) // MAX_FAILURES) or 1])

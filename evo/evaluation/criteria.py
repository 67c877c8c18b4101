"""What counts as passing, and how a test report is held against that."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from evo.core.evaluation import Evaluation
from evo.core.report import COMMAND, Failure, Report
from evo.evaluation.bench import Timeouts

MAX_FAILURES = 32
"""An evaluation keeps the messages of at most so many failures."""

_SILENT = Failure("The test was skipped or did not report, so it has not passed.")


def selects(patterns: Iterable[str], test: str) -> bool:
    """Whether a pattern names `test`: in full, by a glob, or by its folder, file, class or function."""
    return any(
        test == pattern
        or test.startswith((f"{pattern.rstrip('/')}/", f"{pattern}::", f"{pattern}["))
        or fnmatchcase(test, pattern)
        for pattern in (each.removeprefix("./") for each in patterns)
    )


@dataclass(frozen=True)
class Criteria:
    """What the unpatched repository's tests showed, and the task asks."""

    required: frozenset[str]
    """Tests that have to pass."""
    unbuilt: frozenset[str]
    """Prefixes of tests that have to pass too, but are unknown because they do not import or compile."""
    excused: frozenset[str]
    """Tests and prefixes that fail at the start and need not pass."""
    flaky: frozenset[str]
    ignore: tuple[str, ...]
    timeouts: Timeouts
    cold: bool = False
    """The tests behave otherwise in a forked interpreter, so each run needs a new one."""

    def judge(self, report: Report, so_far: Evaluation) -> Evaluation:
        """`so_far`, with the verdict on `report`."""
        failed = {test: failure for test, failure in report.failed.items() if self._counts(test)}
        errors = {prefix: each for prefix, each in report.unbuilt.items() if self._counts(prefix)}
        passed = {test for test in report.passed if self._counts(test)} - failed.keys()
        if passed and not errors and COMMAND not in failed:
            passed.add(COMMAND)

        # A prefix weighs as one test, whatever turns up beneath it, so progress never lowers the share.
        found = {
            prefix: {t for t in passed | failed.keys() if t.startswith(prefix)} for prefix in self.unbuilt
        }
        found = {prefix: tests - self.required - {COMMAND} for prefix, tests in found.items()}
        revealed = set().union(*found.values())
        singles = self.required | (failed.keys() - revealed)
        shares = {prefix: _credit(prefix, tests, passed, errors) for prefix, tests in sorted(found.items())}
        earned = len(singles & passed) + sum(shares.values())

        tests = singles | revealed
        failures = _by_name(errors) | dict(sorted(failed.items()))
        missing = (tests - passed) | {
            p or COMMAND for p, credit in shares.items() if not found[p] and credit < 1
        }
        failing = frozenset(failures) | (tests - passed if errors else missing)
        return replace(
            so_far,
            fitness=earned / max(len(singles) + len(shares), 1),
            tests_passed=len(tests & passed),
            tests_total=len(tests) + sum(not each for each in found.values()),
            failing=failing,
            failures=_sample(failures or dict.fromkeys(sorted(failing), _SILENT)),
            rejected="The tests ran out of time."
            if report.timed_out or (report.hung and self.timeouts.stop_at_hang)
            else None,
        )

    def _counts(self, test: str) -> bool:
        return test not in self.excused and test not in self.flaky and not selects(self.ignore, test)


def _credit(
    prefix: str, tests: set[str], passed: set[str], errors: Mapping[str, tuple[Failure, ...]]
) -> float:
    """Up to a half for fewer build errors, and the other half for the tests that pass once it builds."""
    if count := sum(
        len(each) for at, each in errors.items() if prefix.startswith(at) or at.startswith(prefix)
    ):
        return 0.5 / (1 + count)
    if tests:
        return 0.5 + 0.5 * len(tests & passed) / len(tests)
    # No test to go by: a command that only builds, or a test file that has ceased to report.
    return float(prefix == "" and COMMAND in passed)


def _by_name(errors: Mapping[str, tuple[Failure, ...]]) -> dict[str, Failure]:
    """Build errors under names that hold no line number, so that they stay the same from patch to patch."""
    named: dict[str, Failure] = {}
    seen: Counter[str] = Counter()
    for prefix, failures in sorted(errors.items()):
        for failure in failures:
            where = failure.frames[0].path if failure.frames else "build"
            name = prefix or f"{where}: {failure.message.partition(chr(10))[0][:120]}"
            seen[name] += 1
            named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = failure
    return named


def _sample(failures: dict[str, Failure]) -> dict[str, Failure]:
    """Spread over all of them, since neighbours tend to share a fault."""
    return dict(list(failures.items())[:: -(-len(failures) // MAX_FAILURES) or 1])

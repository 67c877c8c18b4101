"""Gathers what the runners say of each test into one report."""

from dataclasses import dataclass, field

from evo.core.report import Failure, Line, Report


@dataclass
class Tally:
    """The outcomes so far. A test that reports more than once has failed if it failed once."""

    passed: set[str] = field(default_factory=set)
    failed: dict[str, Failure] = field(default_factory=dict)
    skipped: set[str] = field(default_factory=set)
    unbuilt: dict[str, list[Failure]] = field(default_factory=dict)
    coverage: dict[str, set[Line]] = field(default_factory=dict)
    slowest: float = 0.0
    hung: bool = False

    def add(self, outcome: str, test: str, failure: Failure | None = None, seconds: float = 0.0) -> None:
        """Note that `test` has `passed`, was `skipped`, has `failed`, or is `unbuilt`."""
        self.slowest = max(self.slowest, seconds)
        if failure is None:
            (self.passed if outcome == "passed" else self.skipped).add(test)
        elif outcome == "failed":
            self.failed.setdefault(test, failure)
        elif failure not in self.unbuilt.setdefault(test, []):
            self.unbuilt[test].append(failure)

    def __contains__(self, test: str) -> bool:
        return test in self.passed or test in self.failed or test in self.skipped

    def __bool__(self) -> bool:
        return bool(self.passed or self.failed or self.skipped or self.unbuilt)

    def report(self, *, timed_out: bool) -> Report:
        """The outcomes, sorted; but the coverage is in the order in which the tests ran."""
        return Report(
            passed=frozenset(self.passed - self.failed.keys()),
            failed=dict(sorted(self.failed.items())),
            skipped=frozenset(self.skipped - self.passed - self.failed.keys()),
            unbuilt={prefix: tuple(errors) for prefix, errors in sorted(self.unbuilt.items())},
            coverage={test: frozenset(lines) for test, lines in self.coverage.items()},
            timed_out=timed_out,
            hung=self.hung,
            slowest=self.slowest,
        )

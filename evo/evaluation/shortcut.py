"""The shortcut through a pytest suite: no imports, no collection, and only tests that a change can reach."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from evo.core.awaiting import all_of
from evo.core.candidate import Candidate
from evo.core.report import COMMAND, Line, Report
from evo.evaluation.bench import Bench, Reach, Timeouts
from evo.evaluation.criteria import Criteria
from evo.evaluation.executor import Executor
from evo.evaluation.runners import NOT_RUN
from evo.sandbox import SandboxError

SHARED = ""
"""Stands for all tests, among those that reach a function."""
UNSEEN = Line("", 0)
"""Among what a test reaches: it started a process or ended the tracing, so it may reach anything."""

_Lines = dict[str, frozenset[Line]]
_PARTS = 8
_SPARING_NONE = Reach()

Kind = Literal["covering", "failing", "none"]
"""Which tests run: those that can reach the change, or only those that failed at the start."""

WORTH_IT_FROM: Mapping[Kind, float] = {"covering": 16, "failing": 2, "none": math.inf}
"""So many proposals take no shortcut. Its survey costs about as much, and a short run would gain nothing."""


@dataclass(frozen=True)
class Shortcut:
    """The way for one candidate."""

    reach: Reach
    failing_only: bool

    async def take(self, bench: Bench, candidate: Candidate, timeouts: Timeouts) -> Report | None:
        """The report on `candidate`, if the way is open to it. It may leave anything checked out."""
        if _suits(candidate) and await bench.pause(self.reach, timeouts):
            bench.checkout(candidate.changes)
            report = await bench.resume(
                timeouts,
                spare=self.reach.sparable,
                changed=list(candidate.changes),
                failing_only=self.failing_only,
            )
            if COMMAND not in report.failed:
                return report
        if not self.failing_only:
            return None
        bench.checkout(candidate.changes)
        return await bench.test(timeouts, spare=self.reach.sparable)


def _suits(candidate: Candidate) -> bool:
    """Whether it only edits Python files. Which edits can be swapped in is for their interpreter to say."""
    changes = candidate.changes.items()
    return all(path.endswith(".py") and path in candidate.base and text is not None for path, text in changes)


async def survey(executor: Executor, criteria: Criteria, kind: Kind) -> Reach | None:
    """What each unpatched test reaches; or `None`, if they do not do by the shortcut what they should.

    They run together, and then each alone: so no cache hides a call, and a test that needs another shows.
    For the `failing` kind it is enough to learn what the failing tests need.
    """
    usual = criteria.timeouts
    if criteria.cold or not usual.stop_at_hang:
        return None
    together = await _witnessed(executor, kind, usual.traced, [])
    tests = list(together.coverage)
    if not (tests and criteria.kept <= together.passed and criteria.targets <= together.failed.keys()):
        return None
    if COMMAND in together.failed or NOT_RUN in together.failed.values():
        return None

    async def apart(groups: Sequence[Sequence[str]]) -> _Lines:
        """What the tests reach, of those that do in their group as they did together."""
        # Dear fixtures are set up again for each group, and may make this not worth the wait.
        limits = replace(usual.traced, run=usual.run / 2 + len(tests) / 10 / _PARTS)
        parts = (groups[part::_PARTS] for part in range(min(_PARTS, len(groups))))
        return {
            test: lines
            for report in await all_of(_witnessed(executor, kind, limits, part) for part in parts)
            for test, lines in report.coverage.items()
            if _outcome(report, test) == _outcome(together, test) or criteria.sets_aside(test)
        }

    asked = [test for test in tests if kind == "covering" or test in criteria.targets]
    own = await apart([[test] for test in asked])
    # A test that needs others mostly needs those of its file, or the fixtures that the first of all sets up.
    files = dict.fromkeys(_file(test) for test in asked if test not in own)
    groups = [[test for test in tests if test == tests[0] or _file(test) == file] for file in files]
    grouped = await apart(groups)
    if not all(test in grouped for group in groups for test in group):
        return _SPARING_NONE
    sure = together.passed.intersection(tests) - criteria.flaky - _leading_up(tests, criteria.targets)
    for group in groups:
        lines = frozenset().union(*(grouped[test] for test in group))
        own |= dict.fromkeys(group[1:], lines)
        if not sure.issuperset(group[1:]):
            sure = sure.difference(group)
    return _reach(dict(together.coverage), grouped | own, sure) if kind == "covering" else Reach({}, sure)


async def _witnessed(
    executor: Executor, kind: Kind, limits: Timeouts, groups: Sequence[Sequence[str]]
) -> Report:
    """A run of each of `groups` on its own, or without any, of all tests."""
    with suppress(SandboxError):  # Not in the job: an executor must learn that a machine is failing.
        return await executor.run(partial(_witness, kind, limits, groups))
    return Report()


async def _witness(kind: Kind, limits: Timeouts, groups: Sequence[Sequence[str]], bench: Bench) -> Report:
    if not await bench.pause(_SPARING_NONE, limits):
        await bench.box.run(["true"], timeout=limits.run)  # It raises if the fault is not the tests'.
        return Report()
    bench.checkout({})
    return await bench.resume(limits, groups=groups, traced=kind == "covering")


def _leading_up(tests: Sequence[str], targets: frozenset[str]) -> set[str]:
    """The tests that `targets` may turn out to need once they get further, which no survey can show."""
    last = {_file(test): place for place, test in enumerate(tests) if test in targets}
    return {tests[0], *(test for place, test in enumerate(tests) if place < last.get(_file(test), 0))}


def _outcome(report: Report, test: str) -> object:
    return report.failed.get(test, test in report.passed)


def _file(test: str) -> str:
    return test.partition("::")[0]


def _reach(together: _Lines, own: _Lines, sure: frozenset[str]) -> Reach:
    """What a test reaches only after others have run is shared: sparing those could hide a change to it."""
    shared = frozenset().union(*(lines - own[test] for test, lines in together.items()))
    sparable = frozenset(test for test in sure if UNSEEN not in own[test] | together[test])
    return Reach({**own, SHARED: shared}, sparable)

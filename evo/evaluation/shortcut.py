"""The shortcut through a pytest suite: no imports, no collection, and only tests that a change can reach."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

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

_PARTS = 8
_SPARING_NONE = Reach()


def suits(candidate: Candidate) -> bool:
    """Whether it only edits Python files. Which edits can be swapped in is for their interpreter to say."""
    changes = candidate.changes.items()
    return all(path.endswith(".py") and path in candidate.base and text is not None for path, text in changes)


async def take(bench: Bench, candidate: Candidate, reach: Reach, timeouts: Timeouts) -> Report | None:
    """The report on `candidate`, if the shortcut is open to it. It may leave anything checked out."""
    if not await bench.pause(reach, timeouts):
        return None
    bench.checkout(candidate.changes)
    report = await bench.resume(timeouts, changed=list(candidate.changes))
    return None if COMMAND in report.failed else report


async def survey(executor: Executor, criteria: Criteria) -> Reach | None:
    """What each unpatched test reaches; or `None`, if they do not do by the shortcut what they should.

    They run together, and then each alone: so no cache hides a call, and a test that needs another shows.
    """
    limits = replace(criteria.timeouts, run=2 * criteria.timeouts.run, test=5 * criteria.timeouts.test)
    if criteria.cold or not limits.stop_at_hang:
        return None
    with suppress(SandboxError):
        together, seconds = await executor.run(partial(_witness, limits, None))
        broke_off = COMMAND in together.failed or NOT_RUN in together.failed.values()
        if broke_off or not _as_at_the_start([together], criteria):
            return None
        tests = list(together.coverage)
        # Dear fixtures are set up again for each test, and may make this not worth the wait.
        limits = replace(limits, run=criteria.timeouts.test + (5 * seconds + len(tests) / 10) / _PARTS)
        parts = (partial(_witness, limits, tests[first::_PARTS]) for first in range(min(_PARTS, len(tests))))
        alone = [report for report, _ in await all_of(map(executor.run, parts))]
        return _reach(together, alone) if _as_at_the_start(alone, criteria) else _SPARING_NONE
    return None


async def _witness(limits: Timeouts, alone: Sequence[str] | None, bench: Bench) -> tuple[Report, float]:
    if not await bench.pause(_SPARING_NONE, limits):
        return Report(failed={COMMAND: NOT_RUN}), 0.0
    bench.checkout({})
    began = time.monotonic()
    return await bench.resume(limits, alone=alone), time.monotonic() - began


def _as_at_the_start(reports: Sequence[Report], criteria: Criteria) -> bool:
    passed = frozenset().union(*(report.passed for report in reports))
    in_time = not any(report.timed_out for report in reports)
    return in_time and criteria.kept <= passed and criteria.targets.isdisjoint(passed)


def _reach(together: Report, alone: Sequence[Report]) -> Reach:
    """What a test reaches only after others have run is shared: sparing those could hide a change to it."""
    own = {test: lines for report in alone for test, lines in report.coverage.items()}
    shared = frozenset().union(*(lines - own.get(test, set()) for test, lines in together.coverage.items()))
    unseen = {test for test, lines in [*own.items(), *together.coverage.items()] if UNSEEN in lines}
    passed = together.passed & frozenset().union(*(report.passed for report in alone))
    return Reach({**own, SHARED: shared}, passed.intersection(own) - unseen)

"""The shortcut through a pytest suite: no imports, no collection, and only tests that a change can reach."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from evo.core.candidate import Candidate
from evo.core.report import COMMAND, Line, Report
from evo.evaluation.bench import Bench, Reach
from evo.evaluation.criteria import Criteria
from evo.evaluation.runners import NOT_RUN
from evo.sandbox import SandboxError

SHARED = ""
"""Stands for all tests, among those that reach a function."""
UNSEEN = Line("", 0)
"""Among what a test reaches: it started a process or ended the tracing, so it may reach anything."""

_UNSURVEYED = Reach()


@dataclass
class Shortcut:
    """Finds out once whether the unpatched tests do the same by the shortcut, and what each one reaches."""

    _surveying: asyncio.Lock = field(default_factory=asyncio.Lock)
    _reach: Reach | None = _UNSURVEYED

    async def test(self, bench: Bench, candidate: Candidate, criteria: Criteria) -> Report | None:
        """The report on `candidate`, if the shortcut is open to it. It may leave anything checked out."""
        edits_only = all(
            path.endswith(".py") and path in candidate.base and text is not None
            for path, text in candidate.changes.items()
        )
        if not edits_only or criteria.cold or not criteria.timeouts.stop_at_hang:
            return None
        async with self._surveying:
            if self._reach is _UNSURVEYED:
                self._reach = await _survey(bench, criteria)
        if self._reach is None or not await bench.pause(self._reach, criteria.timeouts):
            return None
        bench.checkout(candidate.changes)
        report = await bench.resume(criteria.timeouts, changed=list(candidate.changes))
        return None if COMMAND in report.failed else report


async def _survey(bench: Bench, criteria: Criteria) -> Reach | None:
    """Run the tests together and then each alone, which shows what it reaches when no cache is warm."""

    async def run(how: str, seconds: float) -> Report:
        bench.checkout({})
        limits = replace(criteria.timeouts, run=seconds, test=5 * criteria.timeouts.test)
        return await bench.resume(limits, survey=how)

    with suppress(SandboxError):
        if await bench.pause(_UNSURVEYED, criteria.timeouts):
            began = time.monotonic()
            together = await run("together", 2 * criteria.timeouts.run)
            if _as_at_the_start(together, criteria):
                # Dear fixtures are set up again for each test, and may make this not worth the wait.
                alone = await run("alone", 5 + 5 * (time.monotonic() - began) + len(together.passed) / 20)
                return _reach(together, alone) if _as_at_the_start(alone, criteria) else Reach()
    return None


def _as_at_the_start(report: Report, criteria: Criteria) -> bool:
    broke_off = report.timed_out or COMMAND in report.failed or NOT_RUN in report.failed.values()
    return not broke_off and criteria.kept <= report.passed and criteria.targets <= report.failed.keys()


def _reach(together: Report, alone: Report) -> Reach:
    """What a test reaches only after others have run is shared: sparing those could hide a change to it."""
    own = alone.coverage
    shared = frozenset().union(*(lines - own.get(test, set()) for test, lines in together.coverage.items()))
    passed = {
        test for test in together.passed & alone.passed if UNSEEN not in together.coverage.get(test, ())
    }
    sparable = frozenset(test for test in passed if UNSEEN not in own.get(test, [UNSEEN]))
    return Reach({**own, SHARED: shared}, sparable)

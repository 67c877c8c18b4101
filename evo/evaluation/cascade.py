"""The cascade: a run's judge."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

from cachetools import LRUCache

from evo import edits, localisation
from evo.core.awaiting import all_of
from evo.core.candidate import Candidate
from evo.core.evaluation import Descent, Evaluation, Scored
from evo.core.report import COMMAND, Line, Report, Suspect
from evo.core.task import Task
from evo.evaluation import grading, shortcut
from evo.evaluation.bench import Bench, Reach
from evo.evaluation.coverage import share_run
from evo.evaluation.criteria import Criteria
from evo.evaluation.exam import Exam
from evo.evaluation.executor import Executor
from evo.evaluation.shortcut import Shortcut
from evo.evaluation.stages import Stage, Tests
from evo.journal.records import Grade
from evo.repo import Editable
from evo.sandbox import SandboxError

T = TypeVar("T")
log = logging.getLogger(__name__)

ATTEMPTS = 3

_BREAKS_THE_BENCH = Evaluation(stage="tests", rejected="The patch breaks its sandbox or its workspace.")
_LUCK = "The tests that failed at the start also pass with no patch, so they are flaky."


@dataclass
class Cascade:
    """Takes candidates through `stages`, in order, until one rejects them."""

    task: Task
    editable: Editable
    criteria: Criteria
    stages: Mapping[str, Stage]
    executor: Executor
    traceable: bool
    """Whether the test runner can report coverage."""
    _traces: LRUCache[str, asyncio.Task[Report]] = field(default_factory=lambda: LRUCache(16), init=False)
    _survey: asyncio.Task[Reach | None] | None = field(default=None, init=False)

    def fingerprint(self, candidate: Candidate) -> str:
        """Formatting makes no difference, unless the task's own linter can reject a patch for it."""
        return candidate.id if self.task.lint else edits.fingerprint(candidate)

    async def evaluate(
        self, candidate: Candidate, *, fresh: bool = False, descent: Descent | None = None
    ) -> Evaluation:
        """A `fresh` evaluation runs in a new process on a new copy, and a pass in it is checked for luck."""
        way = await self._shortcut(descent) if descent else None
        job = partial(self._exam.take, candidate, way)
        judging, repeats = self._run(job, candidate, _BREAKS_THE_BENCH, fresh=fresh), self.criteria.repeats
        if repeats and fresh and candidate.changes:
            return await self._unless_lucky(candidate, judging)
        evaluation = await judging
        is_luck = repeats and evaluation.passed and not candidate.changes
        return replace(evaluation, stage="tests", rejected=_LUCK) if is_luck else evaluation

    async def localise(self, scored: Scored, focus: str | None) -> tuple[Suspect, ...]:
        candidate = scored.candidate
        traced = self.traceable and focus and not scored.evaluation.rejected
        coverage = await self._coverage(candidate) if traced else {}
        editable = self.editable.after(candidate.changes)
        return localisation.suspects(scored, focus, coverage, editable, self.task.goal)

    async def coverage(self, candidate: Candidate, parent: Candidate) -> float | None:
        return share_run(candidate.since(parent), await self._coverage(candidate)) if self.traceable else None

    async def grade(self, candidate: Candidate, *, fresh: bool = True) -> Grade:
        """Run the visible and the hidden tests together, in a new process; if `fresh`, on a new copy."""
        job = partial(grading.grade, self.task, self.criteria, candidate)
        return await self._run(job, candidate, Grade(False, (COMMAND,)), fresh=fresh)

    async def close(self) -> None:
        """Stop the traced runs that nobody waits for any more."""
        tasks = [*self._traces.values(), *filter(None, [self._survey])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _shortcut(self, descent: Descent) -> Shortcut | None:
        kinds = (stage.shortcut for stage in self.stages.values() if isinstance(stage, Tests))
        kind: shortcut.Kind = next(kinds, "none")
        if descent.index < shortcut.WORTH_IT_FROM[kind]:
            return None
        if self._survey is None or (self._survey.done() and self._survey.exception()):
            self._survey = asyncio.create_task(shortcut.survey(self.executor, self.criteria, kind))
        reach, failing = await asyncio.shield(self._survey), descent.parent.failing
        # What the parent has broken would seem mended, if it were spared.
        failing_only = kind == "failing" and bool(failing) and failing <= self.criteria.targets
        return Shortcut(reach, failing_only) if reach else None

    @cached_property
    def _exam(self) -> Exam:
        return Exam(self.task, self.criteria, self.stages)

    async def _test(self, candidate: Candidate) -> Evaluation:
        return await self._run(partial(self._exam.test, candidate), candidate, _BREAKS_THE_BENCH)

    async def _unless_lucky(self, candidate: Candidate, judging: Awaitable[Evaluation]) -> Evaluation:
        """A flaky test may have failed in every run at the start. So both sides have to repeat themselves.

        What is judged afresh nearly always passes, so the repeats do not wait for that.
        """
        repeats = self.criteria.repeats
        # One side after the other, since each change of sides costs a build.
        sides = [Candidate(candidate.base)] * repeats + [candidate] * repeats
        evaluation, *results = await all_of([judging, *map(self._test, sides)])
        if not evaluation.passed:
            return evaluation
        if any(unpatched.passed for unpatched in results[:repeats]):
            log.warning(_LUCK)
            return replace(evaluation, stage="tests", rejected=_LUCK)
        return next((patched for patched in results[repeats:] if not patched.passed), evaluation)

    async def _run(
        self, job: Callable[[Bench], Awaitable[T]], candidate: Candidate, broken: T, *, fresh: bool = False
    ) -> T:
        """What `job` gives; or `broken`, if benches keep failing with `candidate` and work without it."""
        for attempt in range(ATTEMPTS):
            try:
                return await self.executor.run(job, fresh=fresh)
            except SandboxError:
                if not candidate.changes:
                    raise
                if attempt:  # The first failure may be the doing of the bench's last candidate.
                    await self._test(Candidate(candidate.base))
        return broken

    async def _coverage(self, candidate: Candidate) -> Mapping[str, frozenset[Line]]:
        """One traced run serves all the briefs on a parent."""
        trace = self._traces.get(candidate.id)
        if trace is None or (trace.done() and trace.exception()):
            job = partial(self._exam.trace, candidate)
            trace = self._traces[candidate.id] = asyncio.create_task(self._run(job, candidate, Report()))
        return (await asyncio.shield(trace)).coverage

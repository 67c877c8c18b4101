"""The cascade: a run's judge."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from cachetools import LRUCache

from evo import localisation
from evo.core.candidate import Candidate
from evo.core.evaluation import Evaluation, Scored
from evo.core.report import Line, Report, Suspect
from evo.core.task import Task
from evo.evaluation.baseline import UNKNOWN
from evo.evaluation.bench import Bench, Timeouts
from evo.evaluation.criteria import Criteria
from evo.evaluation.executor import Executor
from evo.evaluation.stages import Stage, Trial
from evo.journal.records import Grade
from evo.repo import Editable

TRACING_SLOWDOWN = 10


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

    async def evaluate(self, candidate: Candidate, *, fresh: bool = False) -> Evaluation:
        return await self.executor.run(partial(self._cascade, candidate), fresh=fresh)

    async def localise(self, scored: Scored, focus: str | None) -> tuple[Suspect, ...]:
        candidate = scored.candidate
        traced = self.traceable and focus and not scored.evaluation.rejected
        coverage = await self._coverage(candidate) if traced else {}
        editable = {path for path in (*self.editable.paths, *candidate.changes) if path in candidate}
        return localisation.suspects(scored, focus, coverage, editable, self.task.goal)

    async def grade(self, candidate: Candidate) -> Grade:
        """Run the visible and the hidden tests together, on a new copy."""
        hidden = self.task.hidden
        timeouts = Timeouts(self.task.timeout, self.task.timeout) if self.task.timeout else UNKNOWN

        async def run(bench: Bench) -> Report:
            bench.checkout({**candidate.changes, **hidden})
            return await bench.test(timeouts, also=list(hidden))

        report = await self.executor.run(run, fresh=True)
        # A hidden file may take the place of a visible one, whose tests then rightly do not report.
        kept = frozenset(test for test in self.criteria.required if test.partition("::")[0] not in hidden)
        verdict = replace(self.criteria, required=kept, unbuilt=frozenset([""])).judge(report, Evaluation())
        return Grade(verdict.passed, tuple(sorted(verdict.failing)))

    async def close(self) -> None:
        """Stop the traced runs that nobody waits for any more."""
        for trace in self._traces.values():
            trace.cancel()
        await asyncio.gather(*self._traces.values(), return_exceptions=True)

    async def _cascade(self, candidate: Candidate, bench: Bench) -> Evaluation:
        bench.checkout(candidate.changes)
        trial, evaluation = Trial(candidate, bench, self.task, self.criteria), Evaluation()
        for name, stage in self.stages.items():
            evaluation = replace(await stage.check(trial, evaluation), stage=name)
            if evaluation.rejected:
                break
        return evaluation

    async def _coverage(self, candidate: Candidate) -> Mapping[str, frozenset[Line]]:
        """One traced run serves all the briefs on a parent."""

        async def run(bench: Bench) -> Report:
            bench.checkout(candidate.changes)
            usual = self.criteria.timeouts
            slowed = Timeouts(usual.run * TRACING_SLOWDOWN, usual.test * TRACING_SLOWDOWN)
            return await bench.test(slowed, cold=self.criteria.cold, trace=True)

        trace = self._traces.get(candidate.id)
        if trace is None or (trace.done() and trace.exception()):
            trace = self._traces[candidate.id] = asyncio.create_task(self.executor.run(run))
        return (await asyncio.shield(trace)).coverage

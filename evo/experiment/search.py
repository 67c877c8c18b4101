"""One run's search, from its plan to the hidden grade."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from evo.core.candidate import Candidate, Files
from evo.core.errors import EvoError
from evo.core.evaluation import Scored
from evo.evaluation import written
from evo.experiment.arena import Arena
from evo.journal.records import Best, Ending, Finalist, Grade, Planned, StopReason, Tryout
from evo.knowledge import consult
from evo.operators import Panel, adopt, make_plan, reproduce
from evo.runtime import BudgetReachedError, Planner, Run

FINALISTS = 5
"""So many patches are kept for a person to choose from."""


@dataclass(frozen=True)
class Finish:
    """How a search came to its end."""

    ending: Ending
    best: Scored
    finalists: list[Scored]
    written: Files
    """The model-written tests."""
    crash: Exception | None = None
    """An error that evo does not understand, as from a user's own strategy. Its traceback must be shown."""


class Search:
    """Takes a run that is ready to its end."""

    def __init__(self, arena: Arena) -> None:
        self._given = self._arena = arena
        self._settings = arena.plan.settings

    async def finish(self, when_chosen: Callable[[], object]) -> Finish:
        """Run the strategy, then confirm and grade its one candidate. If that is cut short, say why."""
        try:
            if reason := await self._prepare():
                return self._finish(reason)
            run = self._arena.run
            winner = await run.follow(self, self._arena.start)
            when_chosen()
            reason = run.stop_reason
            if winner.evaluation.passed:
                winner = await run.confirm(winner, final=True)
            elif reason == "solved":  # The strategy has turned down what passed.
                reason = run.limit or "exhausted"
            return self._finish(reason, winner, await self._grade(winner))
        except asyncio.CancelledError:
            return self._finish("interrupted")
        except EvoError as error:
            return self._finish("error", error=str(error))
        except Exception as crash:
            return replace(self._finish("error", error=repr(crash)), crash=crash)

    async def search(self, run: Run, start: Scored) -> Scored:
        """The strategy; and a review of its patch, where the tests alone are not to be trusted."""
        winner = await run.winner_of(self._settings.strategy, start)
        if isinstance(run.review, Panel) and winner.evaluation.passed and (self._settings.ci or run.blind):
            await run.review.assess(run, winner)
        return winner

    async def _prepare(self) -> StopReason | None:
        """Get passages, a plan, and tests for a wish, where needed. Says why if the run ends here."""
        run, given = self._arena.run, self._settings.plan
        try:
            if documents := self._arena.plan.documents:
                await consult(run, documents, self._settings.retrieval, self._arena.start.evaluation.failures)
            if given.text:
                adopt(run, Planned(given.author, given.text))
            elif isinstance(planner := self._settings.strategy, Planner):
                adopt(run, await planner.plan(run, self._arena.start))
            elif given.only or run.roles.get("plan"):
                adopt(run, await make_plan(run, self._arena.start))
            if given.only:
                return run.limit if run.limit not in (None, "candidates") else "planned"
            return None if not run.blind or await self._write_tests() else "exhausted"
        except BudgetReachedError as reached:
            return reached.limit

    async def _write_tests(self) -> bool:
        arena = self._arena
        cascade, snapshot = arena.cascade, arena.site.snapshot
        task = replace(cascade.task, goal=arena.run.goal)
        path, example = written.place(task, snapshot, cascade.criteria)

        async def try_out(text: str) -> Tryout:
            job = partial(written.try_out, task, cascade.criteria, Candidate(snapshot, {path: text}))
            return await cascade.executor.run(job, fresh=True)

        where = {"path": path, "example": example, "command": arena.site.toolchain.test}
        text = await reproduce(arena.run, arena.start, where, self._settings.wish.attempts, try_out)
        if text:
            self._arena = await arena.with_tests(written.guided(task, cascade.criteria), {path: text})
        return bool(text)

    async def _grade(self, winner: Scored) -> bool | None:
        """The rated finalists are graded too, once nothing can change, to see how well reviewers foretell."""
        arena, run = self._arena, self._arena.run
        if not arena.plan.task.hidden:
            return None
        grades = []
        for each in [winner, *(each for each in run.finalists if each.id in run.ratings)]:
            # A model-written test may be wrong, so it has no say in the grade.
            alone = each.candidate.changed(dict.fromkeys(arena.site.snapshot.added))
            grading = partial(self._given.cascade.grade, alone)
            grades.append(await run.steps.do(Grade, "grade", each.id, grading, timed=False))
        return grades[0].passed

    def _finish(
        self,
        reason: StopReason,
        best: Scored | None = None,
        hidden: bool | None = None,
        error: str | None = None,
    ) -> Finish:
        arena, run, criteria = self._arena, self._arena.run, self._arena.cascade.criteria
        best = best or run.head or run.best
        rivals = [
            each
            for each in (() if run.head else run.finalists)  # The strategy has not kept those.
            if each.id != best.id and each.evaluation.merit == best.evaluation.merit
        ]
        rivals.sort(key=lambda each: -run.ratings.get(each.id, -1))
        finalists = [best, *(each for each in rivals if each.candidate.changes)][:FINALISTS]
        finalists = finalists if best.candidate.changes else []
        ending = Ending(
            stop_reason=reason,
            solved=best.evaluation.passed and not criteria.blind,
            hidden_passed=hidden,
            best=Best.of(best.id, best.evaluation),
            sandbox=arena.site.sandbox,
            flaky=tuple(sorted(criteria.flaky | self._given.cascade.criteria.flaky)),
            skipped=tuple(sorted(criteria.skippable - criteria.targets)),
            error=error,
            budget=vars(self._settings.budget),
            finalists=tuple(
                Finalist(each.id, tuple(sorted(each.authors)), each.size, run.ratings.get(each.id))
                for each in finalists
            ),
            confidence=run.ratings.get(best.id),
            written_tests=tuple(arena.site.snapshot.added) if run.blind else None,
        )
        return Finish(ending, best, finalists, arena.site.snapshot.added)

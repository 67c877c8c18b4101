"""One run's search, from the unpatched tests to the hidden grade."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from evo import edits, sandbox
from evo.agents.desk import Desks
from evo.core.errors import EvoError, InputError
from evo.core.evaluation import Evaluation, Scored
from evo.evaluation import Cascade, Criteria, measure_baseline, prepare
from evo.evaluation.bench import Site
from evo.evaluation.toolchain import require_consent
from evo.experiment.folder import RunFolder
from evo.experiment.plan import Plan
from evo.journal.records import Best, Ending, Grade, StopReason
from evo.runtime import Calls, Run, Steps


@dataclass(frozen=True)
class Finish:
    """How a search came to its end."""

    ending: Ending
    best: Scored
    crash: Exception | None = None
    """An error that evo does not understand, as from a user's own strategy. Its traceback must be shown."""


@dataclass(frozen=True)
class Search:
    """A run that is ready to go: its tests work, and its start has been judged."""

    plan: Plan
    run: Run
    cascade: Cascade
    start: Scored
    sandbox: sandbox.Kind

    async def finish(self) -> Finish:
        """Run the strategy, then confirm and grade its one candidate. If that is cut short, say why."""
        run = self.run
        try:
            winner = await run.follow(self.plan.settings.strategy, self.start)
            if winner.evaluation.passed:
                winner = await run.confirm(winner, final=True)
            return Finish(self._ending(run.stop_reason, winner, await self._grade(winner)), winner)
        except asyncio.CancelledError:
            return Finish(self._ending("interrupted", run.best), run.best)
        except EvoError as error:
            return Finish(self._ending("error", run.best, error=str(error)), run.best)
        except Exception as crash:
            return Finish(self._ending("error", run.best, error=repr(crash)), run.best, crash)

    async def _grade(self, winner: Scored) -> bool | None:
        if not self.plan.task.hidden:
            return None
        grading = partial(self.cascade.grade, winner.candidate)
        return (await self.run.steps.do(Grade, "grade", winner.id, grading, timed=False)).passed

    def _ending(
        self, reason: StopReason, best: Scored, hidden: bool | None = None, error: str | None = None
    ) -> Ending:
        found, criteria = best.evaluation, self.cascade.criteria
        return Ending(
            stop_reason=reason,
            solved=found.passed,
            hidden_passed=hidden,
            best=Best.of(best.id, found),
            sandbox=self.sandbox,
            flaky=tuple(sorted(criteria.flaky)),
            skipped=tuple(sorted(criteria.skippable - criteria.targets)),
            error=error,
            budget=vars(self.plan.settings.budget),
        )


async def get_ready(plan: Plan, folder: RunFolder, scratch: Path, stack: AsyncExitStack) -> Search:
    """Start the sandbox, try the task's tests, and meanwhile load litellm. `stack` takes it all down."""
    settings, task = plan.settings, plan.task
    steps = Steps(folder.journal, folder.summary.ledger, settings.budget)
    trying = asyncio.create_task(_try_tests(plan, steps, scratch, stack))
    try:
        agents = await asyncio.to_thread(lambda: plan.ensemble.agents)
        site, cascade, start = await trying
    finally:
        trying.cancel()
        await asyncio.gather(trying, return_exceptions=True)

    run = Run(
        goal=task.goal,
        seed=settings.seed,
        editable=plan.editable,
        agents=agents,
        router=settings.router,
        review=settings.review,
        prompts=settings.prompts,
        judge=cascade,
        steps=steps,
        calls=Calls(steps, settings.retry, plan.ensemble.paces),
        start=start,
        width=settings.window,
        stop_when_solved=settings.stop == "solved" if settings.stop else not task.score,
        blind=task.blind,
        roles=plan.ensemble.roles,
    )
    run.shared[Desks] = Desks(site, attended=not settings.ci)
    stack.push_async_callback(run.close)
    return Search(plan, run, cascade, start, site.sandbox)


async def _try_tests(
    plan: Plan, steps: Steps, scratch: Path, stack: AsyncExitStack
) -> tuple[Site, Cascade, Scored]:
    settings, task, executor = plan.settings, plan.task, plan.settings.executor
    kind = await _sandbox(plan, scratch)
    site = await prepare(task, plan.snapshot, kind, steps.journal.folder, scratch)
    await executor.start(site, settings.worker_count)
    stack.push_async_callback(executor.close)

    measuring = partial(measure_baseline, task, plan.snapshot, site.toolchain, executor)
    criteria = await steps.do(Criteria, "baseline", None, measuring, timed=False)
    cascade = Cascade(
        task, plan.editable, criteria, settings.stages, executor, traceable=bool(site.toolchain.preload)
    )
    stack.push_async_callback(cascade.close)
    return site, cascade, await _judge_start(plan, steps, cascade)


async def _sandbox(plan: Plan, scratch: Path) -> sandbox.Kind:
    require_consent(plan.task, plan.settings.sandbox)
    if plan.settings.sandbox == "none":
        return "none"
    kind = await sandbox.choose(scratch)
    if kind == "none" and not plan.ensemble.offline:
        raise InputError(
            "No sandbox works on this machine, and code that a model wrote would run with your own rights. "
            "Use Linux with user namespaces or Landlock, or accept that risk with sandbox=none."
        )
    return kind


async def _judge_start(plan: Plan, steps: Steps, cascade: Cascade) -> Scored:
    candidate = plan.start
    # With a given patch or a score the start may pass, and only a new process can show that.
    fresh = bool(candidate.changes or plan.task.score)
    evaluation = await steps.do(
        Evaluation, "evaluate", candidate.id, lambda: cascade.evaluate(candidate, fresh=fresh), timed=False
    )
    if evaluation.rejected and evaluation.stage != "tests":
        raise InputError(
            f"The start does not get through the cascade's {evaluation.stage} stage. {evaluation.rejected}"
        )
    return Scored(candidate, evaluation, edits.size(candidate))

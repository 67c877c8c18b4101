"""Getting a run ready: its sandbox, its benches, what counts as passing, and its judged start."""

import asyncio
import logging
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from evo import edits, sandbox
from evo.agents.desk import Desks
from evo.core.candidate import Candidate, Files
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation, Scored
from evo.core.task import DEFAULT_GOAL, Task
from evo.evaluation import Cascade, Criteria, Site, measure_baseline, prepare, written
from evo.evaluation.toolchain import pytest_arguments, require_consent
from evo.experiment.folder import RunFolder
from evo.experiment.plan import Plan
from evo.journal.records import Tryout
from evo.repo import Editable
from evo.runtime import Calls, Person, Run, Steps

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arena:
    """A run whose tests work, and whose start has been judged."""

    plan: Plan
    steps: Steps
    calls: Calls
    site: Site
    cascade: Cascade
    start: Scored
    stack: AsyncExitStack
    """Takes down what belongs to `site`."""
    person: Person | None = None

    @cached_property
    def run(self) -> Run:
        """What the strategy is given."""
        settings, task, criteria = self.plan.settings, self.site.task, self.cascade.criteria
        run = Run(
            goal=task.goal,
            seed=settings.seed,
            editable=self.cascade.editable,
            agents=self.plan.ensemble.agents,
            router=settings.router,
            review=settings.review,
            prompts=settings.prompts,
            judge=self.cascade,
            steps=self.steps,
            calls=self.calls,
            start=self.start,
            width=settings.window,
            stop_when_solved=settings.stop == "solved" if settings.stop else not task.score,
            blind=criteria.blind or criteria.guided,
            keep_whole=bool(settings.goal or settings.plan.text) and not task.score,
            verdicts=_place(criteria),
            roles=self.plan.ensemble.roles,
            person=None if settings.ci else self.person,
        )
        run.shared[Desks] = Desks(self.site, attended=not settings.ci)
        self.stack.push_async_callback(run.close)
        return run

    async def with_tests(self, task: Task, tests: Files) -> "Arena":
        """The arena of `task`, whose repository also holds the model-written `tests`. It ends this one."""
        await self.stack.aclose()
        site = replace(self.site, task=task, snapshot=self.site.snapshot.with_files(tests))
        cascade, start = await _try_tests(self.plan, self.steps, site, self.stack)
        later = replace(self, site=site, cascade=cascade, start=start)
        later.run.take_over(self.run)
        return later


async def get_ready(plan: Plan, folder: RunFolder, scratch: Path, stack: AsyncExitStack) -> Arena:
    """Start the sandbox, try the task's tests, and meanwhile load litellm. `stack` takes it all down."""
    settings, own = plan.settings, await stack.enter_async_context(AsyncExitStack())
    steps = Steps(folder.journal, folder.summary.ledger, settings.budget)

    async def set_up() -> Arena:
        task = replace(plan.task, must_pass=()) if settings.wish.reproduce == "always" else plan.task
        site = await prepare(task, plan.snapshot, await _sandbox(plan, scratch), folder.path, scratch)
        calls = Calls(steps, settings.retry, plan.ensemble.paces)
        return Arena(plan, steps, calls, site, *await _try_tests(plan, steps, site, own), own)

    setting_up = asyncio.create_task(set_up())
    try:
        await asyncio.to_thread(lambda: plan.ensemble.agents)
        return await setting_up
    finally:
        setting_up.cancel()
        await asyncio.gather(setting_up, return_exceptions=True)


async def _sandbox(plan: Plan, scratch: Path) -> sandbox.Kind:
    require_consent(plan.task, plan.settings.sandbox)
    if plan.settings.sandbox == "none":
        return "none"
    return await (
        sandbox.choose(scratch) if plan.ensemble.offline else sandbox.insist("sandbox=none", scratch)
    )


async def _try_tests(plan: Plan, steps: Steps, site: Site, stack: AsyncExitStack) -> tuple[Cascade, Scored]:
    settings, executor, task, snapshot = plan.settings, plan.settings.executor, site.task, site.snapshot
    await executor.start(site, settings.worker_count)
    stack.push_async_callback(executor.close)

    is_wish = not snapshot.added and (task.goal != DEFAULT_GOAL or bool(settings.plan.text))
    measuring = partial(measure_baseline, task, snapshot, site.toolchain, executor, wish=is_wish)
    criteria = await steps.do(Criteria, "baseline", snapshot.added or None, measuring, timed=False)
    if is_wish and settings.wish.reproduce == "always":
        criteria = written.regardless(criteria, site.toolchain)
    is_open = is_wish and settings.wish.reproduce == "auto"
    if criteria.blind and not settings.plan.only:
        await _check_wish(plan, steps, site, criteria)
    elif settings.goal and is_open and (failing := criteria.targets | criteria.awaited):
        log.warning(
            "What fails already is taken to show the goal, such as %s. "
            "If that has nothing to do with it, add wish.reproduce=always.",
            min(failing) or "the test command",
        )
    criteria = replace(criteria, guided=bool(snapshot.added))
    editable = Editable(task, snapshot) if snapshot.added else plan.editable
    cascade = Cascade(
        task, editable, criteria, settings.stages, executor, traceable=bool(site.toolchain.preload)
    )
    stack.push_async_callback(cascade.close)
    return cascade, await _judge_start(Candidate(snapshot, plan.start.changes), steps, cascade)


async def _check_wish(plan: Plan, steps: Steps, site: Site, criteria: Criteria) -> None:
    """Raise `InputError`, before any call is paid for, if no model-written test could show the goal."""
    task, command = site.task, site.toolchain.test
    if plan.settings.wish.reproduce == "never":
        raise InputError(
            f"No test of {task.name} that counts fails, so no patch could be told from none. "
            "Name or add a test that fails until the goal is met."
        )
    if not plan.ensemble.fills("test"):
        raise InputError(
            f"No test of {task.name} that counts fails, so no patch could be told from none. A language "
            "model could write tests for the goal, but the offline engine cannot read it. Name a model with "
            "models=, or add a test that fails until the goal is met."
        )
    if pytest_arguments(command) is None:
        path, _ = written.place(task, site.snapshot, criteria)
        probing = partial(
            plan.settings.executor.run, partial(written.probe, task, criteria, path), fresh=True
        )
        if flaw := (await steps.do(Tryout, "probe", path, probing, timed=False)).flaw:
            raise InputError(flaw)


async def _judge_start(candidate: Candidate, steps: Steps, cascade: Cascade) -> Scored:
    # With a given patch or a score the start may pass, and only a new process can show that.
    judging = partial(cascade.evaluate, candidate, fresh=bool(candidate.changes or cascade.task.score))
    evaluation = await steps.do(Evaluation, _place(cascade.criteria), candidate.id, judging, timed=False)
    if evaluation.rejected and evaluation.stage != "tests":
        raise InputError(
            f"The start does not get through the cascade's {evaluation.stage} stage. {evaluation.rejected}"
        )
    return Scored(candidate, evaluation, edits.size(candidate))


def _place(criteria: Criteria) -> str:
    return "blind" if criteria.blind else "evaluate"

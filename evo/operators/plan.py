"""Planning: an agent says how to meet the goal, and every later brief holds that."""

import logging

from evo.core.brief import Brief
from evo.core.evaluation import Scored
from evo.journal.records import Planned
from evo.runtime import Run

log = logging.getLogger(__name__)


async def opening_brief(run: Run, start: Scored) -> Brief:
    """The task as it stands, for those who look at it before any edit."""
    focus = next(iter(start.evaluation.failures), None)
    return Brief(run.goal, start, focus, await run.suspects(start, focus))


async def make_plan(run: Run, start: Scored) -> Planned:
    """The plan of the first planner that gives one; or else the goal as it is written."""
    brief = await opening_brief(run, start)
    for index, planner in enumerate(run.speakers("plan")):
        step = run.step("plan", index)
        messages = run.prompts.about("plan", brief, step.rng, paths=run.editable.paths)
        if text := (await planner.answer(step, messages)).strip():
            return Planned(planner.name, text)
        log.warning("%s gave no plan. %s", planner.name, step.problem or "")
    return Planned(None, run.goal)


def adopt(run: Run, plan: Planned) -> None:
    """Journal `plan`, and make it a part of the goal."""
    run.record("plan", plan)
    if plan.text != run.goal:
        run.goal = f"{run.goal.rstrip()}\n\n# Plan\n\n{plan.text}"

"""What surrounds a job of the `team` strategy: who approves, and what a named team brings and takes away."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from evo.core.candidate import digest
from evo.core.errors import EvoError, InputError
from evo.experiment.folder import RunFolder
from evo.experiment.plan import Plan
from evo.experiment.team_folder import TeamFolder
from evo.journal.team import DONE, DROPPED, MANAGER, REVIEWER, Briefing, Moved, Remembered, history
from evo.runtime import Person
from evo.strategies import Team
from evo.strategies.teamwork import InApproval, InReview
from evo.strategies.teamwork.job import BRIEFING
from evo.strategies.teamwork.staff import read_engineers, seat

log = logging.getLogger(__name__)


@contextmanager
def briefed(plan: Plan, folder: RunFolder, person: Person | None) -> Iterator[Plan]:
    """`plan`, with its team's approval settled and its briefing journaled. Afterwards the team learns."""
    if not isinstance(team := plan.settings.strategy, Team):
        yield plan
        return
    if any(read_engineers(team.engineers).values()):  # Only then, since it waits for litellm.
        seat(team.engineers, plan.ensemble.agents)
    team = replace(team, approval=_approval(team, plan, person))
    if team.name and _in_a_sweep(plan):
        log.warning("In a sweep, the team %s has no charter and no memory, and keeps none.", team.name)
    home = TeamFolder(team.name) if team.name and not _in_a_sweep(plan) else None
    if not folder.journal.find(Briefing, *BRIEFING):
        known = home.read([MANAGER, REVIEWER, *read_engineers(team.engineers)]) if home else Briefing()
        folder.journal.append(*BRIEFING, replace(known, attended=team.approval == "person"))
    yield replace(plan, settings=replace(plan.settings, strategy=team))
    if home:
        _learn(home, plan.task.name, folder)


def _in_a_sweep(plan: Plan) -> bool:
    return plan.settings.task_version is not None


def _approval(team: Team, plan: Plan, person: Person | None) -> Literal["person", "automatic"]:
    unattended = plan.settings.ci or _in_a_sweep(plan)
    approval = team.approval or ("automatic" if unattended or plan.task.folder else "person")
    if approval == "person" and (unattended or person is None):
        if plan.settings.plan.only:
            return "automatic"
        raise InputError(
            "Each merge would wait for a person's approval, and nobody is there to give it. Add "
            "strategy.approval=automatic, or type the command at a terminal, as one run and without ci=true."
        )
    return approval


def _learn(home: TeamFolder, task: str, folder: RunFolder) -> None:
    """Each line is added once, however often the run is resumed, even if a person has since deleted it."""
    lessons = [
        Remembered(agent, f"{task}, {move.order.title}: {text}")
        for move in history(folder.path)
        for agent, text in _lessons(move)
    ]
    new = [each for each in lessons if not folder.journal.find(Remembered, "team", digest(each))]
    try:
        home.remember(new)
    except EvoError as error:
        log.warning("The team will not remember this job. %s", error)
        return
    for each in new:
        folder.journal.append("team", digest(each), each)


def _lessons(move: Moved) -> Iterator[tuple[str, str]]:
    """Who is to remember what of `move`."""
    if move.stage in (DONE, DROPPED):
        yield MANAGER, "merged." if move.stage == DONE else f"dropped. {move.note}"
    if move.engineer and (move.stage == DONE or (move.back and move.by != move.engineer)):
        yield move.engineer, move.note
    if move.back and move.source in (InReview.name, InApproval.name):
        yield REVIEWER, move.note

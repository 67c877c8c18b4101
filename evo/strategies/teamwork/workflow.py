"""Workflows: the stages that a ticket passes between `todo` and `done`."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from evo.core.errors import InputError
from evo.journal.team import DONE, DROPPED, TODO
from evo.strategies.teamwork.job import Job, Ticket

MAX_STAGES = 20


class WorkflowError(InputError):
    """A workflow of the user's does what none may."""


@dataclass(frozen=True)
class Move:
    """Where a ticket goes, and why. If that is not forward, its engineer is shown the `note`."""

    to: str | None = None
    """A stage's name, `DONE` or `DROPPED`; by default the next stage."""
    note: str = ""


class Stage:
    """A column of the board. Give a subclass a `name`, and override what it needs.

    A resume calls these methods again, so do whatever is costly or uncertain as a step of `job.run`.
    """

    name: str

    def assign(self, job: Job, ticket: Ticket) -> str | None:
        """Who holds the ticket here. It is called before `enter`, and becomes `ticket.owner`."""
        return ticket.engineer

    async def enter(self, job: Job, ticket: Ticket) -> None:
        """The ticket has come."""

    async def action(self, job: Job, ticket: Ticket) -> Move | None:
        """The stage's work. `None` sends the ticket to the next stage."""
        return None

    async def exit(self, job: Job, ticket: Ticket) -> None:
        """The ticket is about to leave."""

    async def actions(self, job: Job, tickets: Sequence[Ticket]) -> AsyncIterator[tuple[Ticket, Move | None]]:
        """The `action` of each ticket that waits here, one at a time. Override it to do them at once.

        A ticket that it leaves out stays where it is for the rest of the job, as at the end of the budget.
        """
        for ticket in tickets:
            if not job.satisfied:
                yield ticket, await self.action(job, ticket)


@runtime_checkable
class Workflow(Protocol):
    """What `strategy.workflow._target_` names."""

    def stages(self) -> Sequence[Stage]:
        """In order. After the last, a ticket is done."""


def stages_of(workflow: object) -> dict[str, Stage]:
    """The stages of `workflow` by name, checked."""
    where = f"strategy.workflow: {type(workflow).__name__}"
    if not isinstance(workflow, Workflow) or not callable(workflow.stages):
        raise WorkflowError(f"{where} has no method stages(). See docs/team.md.")
    listed = list(workflow.stages() or ())
    if not 0 < len(listed) <= MAX_STAGES:
        raise WorkflowError(f"{where} has {len(listed)} stages. Give it from 1 to {MAX_STAGES}.")
    stages: dict[str, Stage] = {}
    for stage in listed:
        name = getattr(stage, "name", None)
        if not (isinstance(stage, Stage) and isinstance(name, str) and re.fullmatch(r"[\w-]{1,40}", name)):
            raise WorkflowError(f"{where} lists {stage!r}. List instances of Stage, each named by one word.")
        if name in (*stages, TODO, DONE, DROPPED):
            raise WorkflowError(f"{where} has a second stage '{name}'. Give it another name.")
        stages[name] = stage
    return stages

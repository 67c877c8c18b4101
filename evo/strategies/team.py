"""A manager, engineers, a reviewer and a merge queue."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from annotated_types import Interval, Len

from evo.core.errors import InputError
from evo.core.evaluation import Scored
from evo.journal.records import Planned
from evo.runtime import BudgetReachedError, Role, Run
from evo.strategies.teamwork import planning
from evo.strategies.teamwork.board import Board
from evo.strategies.teamwork.job import Job
from evo.strategies.teamwork.staff import NAME, NAME_RULE, read_engineers
from evo.strategies.teamwork.workflow import Workflow, stages_of


@dataclass(frozen=True)
class Team:
    """Splits the goal into tickets, and merges them one at a time. See configs/strategy/team.yaml."""

    name: str | None
    engineers: Annotated[tuple[str, ...], Len(1, 32)]
    tickets: Annotated[int, Interval(ge=1, le=50)]
    fixes: Annotated[int, Interval(ge=0, le=20)]
    returns: Annotated[int, Interval(ge=0, le=20)]
    replans: Annotated[int, Interval(ge=0, le=100)]
    approval: Literal["person", "automatic"] | None
    workflow: Workflow

    needs: ClassVar[tuple[Role, ...]] = ("plan", "review")

    def __post_init__(self) -> None:
        if self.name is not None and not re.fullmatch(NAME, self.name):
            raise InputError(f"strategy.name cannot be {self.name!r}. {NAME_RULE}")
        read_engineers(self.engineers)
        stages_of(self.workflow)

    async def plan(self, run: Run, start: Scored) -> Planned:
        return await planning.opening_plan(Job(self, run, start))

    async def search(self, run: Run, start: Scored) -> Scored:
        job = Job(self, run, start)
        board = Board(job)
        with suppress(BudgetReachedError):
            for number in range(1 + self.replans):
                if run.limit or (number and job.is_finished):
                    break
                board.post(await planning.tickets(job, number))
                while not job.satisfied:
                    await board.begin_ready_tickets()
                    # Reviews and merges go first, so that engineers start together, and from the newest head.
                    if not (tickets := board.furthest_on()):
                        break
                    await board.advance(tickets)
        board.close()
        return job.head

"""The board: it moves tickets through their workflows, and journals each move."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from evo import edits
from evo.core.candidate import digest
from evo.core.errors import EvoError, did_you_mean
from evo.journal.team import DONE, DROPPED, MANAGER, TODO, Moved, Order
from evo.repo import Snapshot
from evo.runtime import BudgetReachedError
from evo.strategies.teamwork.job import Job, Ticket
from evo.strategies.teamwork.versions import Version, Versions
from evo.strategies.teamwork.workflow import Move, Stage, WorkflowError

log = logging.getLogger(__name__)


class Board:
    """No workflow can loop for ever: each loop has a move that is not forward, and those are counted."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._versions = Versions(job.team.workflow, job.run.steps)
        self._pinned: dict[Ticket, Version] = {}
        self._returns = Counter[tuple[Ticket, str]]()
        self._stalled: set[Ticket] = set()
        self._last_move: str | None = None
        self._journaled: set[str] = set()

    def post(self, orders: Sequence[Order]) -> None:
        """Put new tickets into `todo`."""
        for order in orders:
            self._job.tickets[order.id] = ticket = Ticket(order, self._job.head)
            self._record(ticket, None, MANAGER)

    async def begin_ready_tickets(self) -> None:
        """Begin a ticket for each free engineer. One that was dropped holds no other up."""
        job = self._job
        for ticket in job.tickets.values():
            ready = ticket.stage == TODO and all(job.tickets[each].ended for each in ticket.order.needs)
            if ready and not job.run.limit and len(self._under_way) < len(job.engineers):
                ticket.base = job.head
                self._pinned[ticket] = version = await self._versions.pin(ticket.id)
                with self._moving([ticket]):
                    await self._enter(ticket, next(iter(version.stages)))

    def furthest_on(self) -> list[Ticket]:
        """The tickets of the latest stage that has any, all under one version of the workflow."""
        moving = self._under_way
        first = max(moving, key=lambda each: list(self._pinned[each].stages).index(each.stage), default=None)
        return [each for each in moving if first and self._stage(each) is self._stage(first)]

    async def advance(self, tickets: Sequence[Ticket]) -> None:
        """Do the work of the stage that `tickets` are in, and move them."""
        with self._moving(tickets):
            async for ticket, move in self._stage(tickets[0]).actions(self._job, tickets):
                await self._move(ticket, Move() if move is None else move)

    def close(self) -> None:
        """Drop what a satisfied job has no use for. At the end of the budget, tickets stay where they are."""
        for ticket in self._job.tickets.values():
            if self._job.satisfied and not ticket.ended:
                self._drop(ticket, "The tests pass without it.")

    @property
    def _under_way(self) -> list[Ticket]:
        return [each for each in self._pinned if not each.ended and each not in self._stalled]

    def _stage(self, ticket: Ticket) -> Stage:
        return self._pinned[ticket].stages[ticket.stage]

    async def _move(self, ticket: Ticket, move: Move) -> None:
        names, source = [*self._pinned[ticket].stages, DONE, DROPPED], ticket.stage
        if not isinstance(move, Move):
            raise WorkflowError(f"The action of the stage {source} gave {move!r}. Return a Move or None.")
        to, note = move.to or names[names.index(source) + 1], move.note
        if to not in names:
            raise WorkflowError(
                f"The stage {source} cannot send a ticket to '{to}'. {did_you_mean(to, names)}"
            )
        back = names.index(to) <= names.index(source)
        self._returns[ticket, source] += back
        if back and self._returns[ticket, source] > self._job.team.returns:
            to, note = DROPPED, f"{note}\n\nThe stage {source} may send it back no more.".strip()
        if note and (back or to == DROPPED):
            ticket.notes.append(note)
        await self._stage(ticket).exit(self._job, ticket)
        await self._enter(ticket, to, note, back)

    async def _enter(self, ticket: Ticket, name: str, note: str = "", back: bool = False) -> None:
        stage, source, by = self._pinned[ticket].stages.get(name), ticket.stage, ticket.owner
        ticket.stage = name
        ticket.visits[name] += 1
        ticket.owner = stage.assign(self._job, ticket) if stage else None
        if stage:
            await stage.enter(self._job, ticket)
        self._stalled.discard(ticket)
        self._record(ticket, source, by, note, back)

    def _drop(self, ticket: Ticket, why: str) -> None:
        source, ticket.stage, ticket.owner = ticket.stage, DROPPED, None
        ticket.notes.append(why)
        self._record(ticket, source, None, why)

    @contextmanager
    def _moving(self, tickets: Sequence[Ticket]) -> Iterator[None]:
        """Those of `tickets` that the block does not move are stalled.

        A fault in a workflow stops the run. Once its code has changed, the tickets that met it are dropped.
        """
        self._stalled.update(tickets)
        try:
            with suppress(BudgetReachedError):
                yield
        except Exception as error:
            is_fault = isinstance(error, WorkflowError) or not isinstance(error, EvoError)
            if not (is_fault and self._pinned[tickets[0]].superseded):
                raise
            for ticket in filter(self._stalled.__contains__, tickets):
                log.warning("%s is dropped: the workflow that it began under fails.", ticket.id)
                self._drop(ticket, f"The workflow that it began under fails: {type(error).__name__}.")

    def _record(
        self, ticket: Ticket, source: str | None, by: str | None, note: str = "", back: bool = False
    ) -> None:
        head, work = self._job.head.candidate, (ticket.work or ticket.base).candidate
        new = {each.id: each for each in (head, work) if each.id not in self._journaled}
        self._journaled.update(new)
        tests = head.base.added if isinstance(head.base, Snapshot) and not self._last_move else {}
        moved = Moved(
            order=ticket.order,
            source=source,
            stage=ticket.stage,
            by=by,
            owner=ticket.owner,
            engineer=ticket.engineer,
            note=note,
            back=back,
            workflow=self._pinned[ticket].id if ticket in self._pinned else None,
            diff=ticket.diff,
            head=head.id,
            previous=self._last_move,
            work=work.id,
            hunks={name: edits.pack(each) for name, each in new.items()},
            tests=dict(tests),
        )
        self._job.run.record(f"ticket/{ticket.id}", moved)
        self._last_move = digest(moved)

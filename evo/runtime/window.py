"""The sliding window: proposals run at once, and take effect in launch order."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING

from evo.core.errors import EvoError
from evo.core.evaluation import Scored
from evo.journal.records import StopReason
from evo.runtime.budget import BudgetReachedError
from evo.runtime.judging import Judging
from evo.runtime.proposal import Draft, ExhaustedError, Proposal
from evo.runtime.standing import Metrics, Standing
from evo.runtime.step import Step
from evo.runtime.turn import Turn
from evo.runtime.unusable import Unusable

if TYPE_CHECKING:
    from evo.runtime.run import Run

Propose = Callable[[Step], Awaitable[Draft] | Draft]

EXHAUSTED_AFTER = 64
"""So many exhausted briefs, with no new candidate between them, end the run."""
STUCK_AFTER = 1000
"""A strategy that opens the window so often in a row, and gets nothing, is taken never to end."""


class Window:
    """A run's proposals. Proposal `n` is launched right after `n - width` is taken in.

    So what a strategy knows at each launch depends on neither timing nor the number of workers.
    """

    def __init__(self, run: "Run", standing: Standing, stop_when_solved: bool) -> None:
        self.stop_reason: StopReason | None = None
        self._run = run
        self._standing = standing
        self._judging = Judging(run, standing.best)
        self._stop_when_solved = stop_when_solved
        self._flight: deque[asyncio.Task[Proposal]] = deque()
        self._replayed = run.steps.ledger.candidates
        """So many proposals were taken in before this process began."""
        self._held = -1
        """Nothing is launched until this proposal is taken in."""
        self._closed: StopReason | None = None
        self._fruitless = self._idle = 0
        self._unusable = Unusable()
        self._asking = self._claiming = Turn()
        self._asking.end()

    async def slide(self, propose: Propose, metrics: Metrics) -> AsyncIterator[Proposal]:
        """See `Run.window`."""
        self._standing.metrics = metrics
        async for proposal in self._through(lambda: None if self._why_stop() else propose, quick=True):
            yield proposal
        self.stop_reason = self.stop_reason or self._why_stop()
        self.wind_up()

    async def batch(self, jobs: Iterable[Propose]) -> list[Proposal]:
        """See `Run.attempt`."""
        waiting = iter(jobs)
        proposals = self._through(lambda: None if self.limit else next(waiting, None), quick=False)
        return [each async for each in proposals]

    @property
    def limit(self) -> StopReason | None:
        """The part of the budget that lets no more proposals be launched."""
        return self._closed or ("candidates" if self._is_full() else None)

    @property
    def solved(self) -> bool:
        """Whether a candidate has passed, and that is what the run stops for."""
        return self._stop_when_solved and self._standing.best.evaluation.passed

    def wind_up(self) -> None:
        """Journal the last generation, which may be a part of one."""
        self._standing.record_generation()
        self._unusable.tell()

    async def _through(
        self, upcoming: Callable[[], Propose | None], *, quick: bool
    ) -> AsyncIterator[Proposal]:
        """If `quick`, the judge may take a shortcut."""
        self._idle += 1
        if self._idle > STUCK_AFTER:  # Such a loop never waits, so not even Ctrl-C would end it.
            raise EvoError("The strategy keeps asking for proposals in vain. It must end once `run.over`.")
        if not self._standing.taken:
            self._standing.record_generation()
        while not self._closed:
            while self._has_room() and (propose := upcoming()):
                self._launch(propose, quick)
            if not self._flight:
                break
            try:
                proposal = await self._next()
            except BudgetReachedError as reached:
                await self.stop_at(reached)
                break
            self._take(proposal)
            yield proposal
            if self._standing.taken % self._standing.width == 0:
                self._standing.record_generation()

    async def stop_at(self, reached: BudgetReachedError) -> None:
        """Close for good, because a step could not be paid for."""
        self.stop_reason, self._closed = "solved" if self.solved else reached.limit, reached.limit
        await self.settle(reached)

    async def settle(self, cause: Exception) -> None:
        """Close once the replies on their way, which are paid for, are in. Later calls raise `cause`."""
        self._run.steps.meter.halt(cause)
        await self._run.steps.meter.drain()
        await self.close()

    async def close(self) -> None:
        """Drop the proposals that are under way."""
        for task in self._flight:
            task.cancel()
        await asyncio.gather(*self._flight, return_exceptions=True)
        self._flight.clear()

    async def _next(self) -> Proposal:
        """Refusals and repeats need no step, so the minutes are kept here too; but never against a replay."""
        replaying = self._standing.taken < self._replayed
        async with nullcontext() if replaying else self._run.steps.meter.in_time():
            return await self._flight[0]

    @property
    def _launched(self) -> int:
        return self._standing.taken + len(self._flight)

    def _why_stop(self) -> StopReason | None:
        if self.solved:
            return "solved"
        return self.limit or ("exhausted" if self._fruitless >= EXHAUSTED_AFTER else None)

    def _has_room(self) -> bool:
        return len(self._flight) < self._standing.width and self._standing.taken > self._held

    def _is_full(self) -> bool:
        most = self._run.steps.budget.candidates
        return most is not None and self._launched >= most

    def _launch(self, propose: Propose, quick: bool) -> None:
        self._asking, self._claiming = asking, claiming = Turn(self._asking), Turn(self._claiming)
        step = self._run.step("propose", self._launched, asking)
        if isinstance(draft := propose(step), Draft):
            self._held, draft = step.index, asyncio.sleep(0, draft)
        drafting = asyncio.ensure_future(draft)
        drafting.add_done_callback(asking.end)
        task = asyncio.create_task(self._attempt(step, drafting, claiming, self._standing.best, quick))
        task.add_done_callback(claiming.end)
        task.add_done_callback(lambda _: drafting.cancel())
        self._flight.append(task)

    async def _attempt(
        self, step: Step, drafting: Awaitable[Draft], claiming: Turn, best: Scored, quick: bool
    ) -> Proposal:
        return await self._judging.judge(step, await drafting, claiming, best, quick=quick)

    def _take(self, proposal: Proposal) -> None:
        self._flight.popleft()
        self._idle = 0
        draft = proposal.draft
        if proposal.scored:
            self._fruitless = 0
        elif isinstance(draft.changes, ExhaustedError):
            self._fruitless += 1
        if draft.arm:
            self._run.router.observe(draft.arm, proposal.gained, proposal.usage.usd)
        self._standing.take(proposal)
        if proposal.index >= self._replayed:  # Or a run that stopped on such replies could never go on.
            self._unusable.observe(proposal)

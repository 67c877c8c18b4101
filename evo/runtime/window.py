"""The sliding window: proposals run at once, and take effect in launch order."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from evo import edits
from evo.core.candidate import Candidate
from evo.core.errors import EvoError, RefusedEditError
from evo.core.evaluation import Descent, Evaluation, Scored
from evo.core.model import Reply, Usage
from evo.journal import total
from evo.journal.records import Fingerprint, Generation, Proposed, StopReason
from evo.runtime.budget import BudgetReachedError
from evo.runtime.proposal import Draft, ExhaustedError, Proposal
from evo.runtime.repeats import RepeatError, Repeats
from evo.runtime.step import Step
from evo.runtime.turn import Turn
from evo.runtime.unusable import Unusable

if TYPE_CHECKING:
    from evo.runtime.run import Run

Propose = Callable[[Step], Awaitable[Draft] | Draft]
Metrics = Callable[[], Mapping[str, float]]

MAX_FINALISTS = 32
EXHAUSTED_AFTER = 64
"""So many exhausted briefs, with no new candidate between them, end the run."""
STUCK_AFTER = 1000
"""A strategy that opens the window so often in a row, and gets nothing, is taken never to end."""
SCREEN = "screen"
"""The place of a proposal's first evaluation. It reads no other back, or a smaller budget could sway it."""


class Window:
    """A run's proposals. Proposal `n` is launched right after `n - width` is taken in.

    So what a strategy knows at each launch depends on neither timing nor the number of workers.
    """

    def __init__(self, run: "Run", start: Scored, width: int, stop_when_solved: bool) -> None:
        self.best = start
        self.finalists = [start]
        self.stop_reason: StopReason | None = None
        self._run = run
        self._width = width
        self._stop_when_solved = stop_when_solved
        self._flight: deque[asyncio.Task[Proposal]] = deque()
        self._taken = 0
        self._replayed = run.steps.ledger.candidates
        """So many proposals were taken in before this process began."""
        self._held = -1
        """Nothing is launched until this proposal is taken in."""
        self._closed: StopReason | None = None
        self._metrics: Metrics = dict
        self._fruitless = self._idle = 0
        self._unusable = Unusable()
        self._usage = Usage()
        self._talk = Usage()
        """What plans, debates and reviews had cost when the latest proposal was taken in."""
        self._repeats = Repeats(run.judge.fingerprint(start.candidate))
        self._asking = self._claiming = Turn()
        self._asking.end()

    async def slide(self, propose: Propose, metrics: Metrics) -> AsyncIterator[Proposal]:
        """See `Run.window`."""
        self._metrics = metrics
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
        return self._stop_when_solved and self.best.evaluation.passed

    def wind_up(self) -> None:
        """Journal the last generation, which may be a part of one."""
        self._record_generation()
        self._unusable.tell()

    async def _through(
        self, upcoming: Callable[[], Propose | None], *, quick: bool
    ) -> AsyncIterator[Proposal]:
        """If `quick`, the judge may take a shortcut."""
        self._idle += 1
        if self._idle > STUCK_AFTER:  # Such a loop never waits, so not even Ctrl-C would end it.
            raise EvoError("The strategy keeps asking for proposals in vain. It must end once `run.over`.")
        if not self._taken:
            self._record_generation()
        while not self._closed:
            while len(self._flight) < self._width and self._taken > self._held and (propose := upcoming()):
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
            if self._taken % self._width == 0:
                self._record_generation()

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
        async with self._run.steps.meter.in_time() if self._taken >= self._replayed else nullcontext():
            return await self._flight[0]

    def _why_stop(self) -> StopReason | None:
        if self.solved:
            return "solved"
        return self.limit or ("exhausted" if self._fruitless >= EXHAUSTED_AFTER else None)

    def _is_full(self) -> bool:
        most = self._run.steps.budget.candidates
        return most is not None and self._taken + len(self._flight) >= most

    def _launch(self, propose: Propose, quick: bool) -> None:
        self._asking, self._claiming = asking, claiming = Turn(self._asking), Turn(self._claiming)
        step = self._run.step("propose", self._taken + len(self._flight), asking)
        if isinstance(draft := propose(step), Draft):
            self._held, draft = step.index, asyncio.sleep(0, draft)
        drafting = asyncio.ensure_future(draft)
        drafting.add_done_callback(asking.end)
        task = asyncio.create_task(self._attempt(step, drafting, claiming, self.best, quick))
        task.add_done_callback(claiming.end)
        task.add_done_callback(lambda _: drafting.cancel())
        self._flight.append(task)

    async def _attempt(
        self, step: Step, drafting: Awaitable[Draft], claiming: Turn, best: Scored, quick: bool
    ) -> Proposal:
        draft = await drafting
        parent = draft.parents[0].candidate
        usage = sum((reply.usage for reply in step.replies), Usage())
        try:
            candidate = self._apply(draft)
        except RefusedEditError as refusal:
            last = step.replies[-1] if step.replies else Reply("")
            return Proposal(
                step.index, draft, "refused", last.text, usage, str(refusal), problem=last.problem
            )
        proposal = Proposal(step.index, draft, "repeat", edits.diff(parent, candidate), usage)
        descent = Descent(draft.parents[0].evaluation, step.index) if quick else None
        try:
            evaluation = await self._evaluate_once(candidate, step.index, descent, claiming)
        except RepeatError:
            return proposal
        scored = Scored(candidate, evaluation, edits.size(candidate), proposal.authors)
        if _shows_promise(scored, draft.parents[0], best):
            scored = await self._run.in_full(scored)
        if scored.evaluation.passed and not best.beats(scored):
            scored = await self._run.confirm(scored)
        return replace(proposal, outcome="judged", reason=scored.evaluation.rejected, scored=scored)

    async def _evaluate_once(
        self, candidate: Candidate, index: int, descent: Descent | None, claiming: Turn
    ) -> Evaluation:
        """It does not wait for slower, earlier replies; if one of them makes it a repeat, it never counts."""

        async def take() -> Fingerprint:
            return Fingerprint(self._run.judge.fingerprint(candidate))

        fingerprint = await self._run.steps.do(Fingerprint, "fingerprint", candidate.id, take, timed=False)
        self._repeats.claim(fingerprint.value, index)
        claiming.end()
        is_first = partial(self._repeats.uphold, fingerprint.value, index, claiming)
        judge = partial(self._run.judge.evaluate, candidate, descent=descent)
        found = await self._run.steps.do(
            Evaluation, SCREEN, candidate.id, judge, timed=True, proviso=is_first
        )
        await is_first()  # An evaluation that is read back has not asked.
        return found

    def _apply(self, draft: Draft) -> Candidate:
        if isinstance(draft.changes, RefusedEditError):
            raise draft.changes
        for path in draft.changes:
            if not self._run.editable.allows(path):
                raise RefusedEditError(f"{path} may not be changed. Change the code that is under test.")
        return draft.parents[0].candidate.changed(draft.changes)

    def _take(self, proposal: Proposal) -> None:
        self._flight.popleft()
        self._taken += 1
        self._idle = 0
        self._usage += proposal.usage
        self._talk = total(self._run.talk.values())
        draft, scored = proposal.draft, proposal.scored
        self._fruitless = 0 if scored else self._fruitless + isinstance(draft.changes, ExhaustedError)
        tested = scored and not scored.evaluation.at_best
        if scored and tested and not scored.evaluation.rejected:
            ranked = sorted([*self.finalists, scored], key=lambda each: each.rank, reverse=True)
            self.best = ranked[0]
            self.finalists = [each for each in ranked if not self.best.beats(each)][:MAX_FINALISTS]
        if draft.arm:
            self._run.router.observe(draft.arm, proposal.gained, proposal.usage.usd)
        proposed = Proposed(
            index=proposal.index,
            generation=self._generation,
            operator=draft.operator,
            parents=tuple(parent.id for parent in draft.parents),
            tier=draft.arm.tier if draft.arm else None,
            model=draft.arm.name if draft.arm else None,
            outcome=proposal.outcome,
            reason=proposal.reason,
            candidate=scored.id if scored else None,
            diff="" if proposal.outcome == "refused" else proposal.edit,
            fitness=scored.evaluation.fitness if scored and tested else None,
            score=scored.evaluation.score if scored else None,
            gained=proposal.gained,
            tokens=proposal.usage.tokens,
            usd=proposal.usage.usd,
        )
        self._run.record(f"propose/{proposal.index}", proposed)
        if proposal.index >= self._replayed:  # Or a run that stopped on such replies could never go on.
            self._unusable.observe(proposal)

    @property
    def _generation(self) -> int:
        return -(-self._taken // self._width)

    def _record_generation(self) -> None:
        best, usage = self.best.evaluation, self._usage + self._talk
        generation = Generation(
            generation=self._generation,
            candidates=self._taken,
            tokens=usage.tokens,
            usd=usage.usd,
            fitness=best.fitness,
            tests_passed=best.tests_passed,
            tests_total=best.tests_total,
            score=best.score,
            metrics=dict(self._metrics()),
        )
        self._run.record(f"generation/{self._generation}", generation)


def _shows_promise(scored: Scored, parent: Scored, best: Scored) -> bool:
    """Whether it betters a candidate, mends a test, or gets further in one than its parent."""
    before, after = parent.evaluation, scored.evaluation
    both = before.failures.keys() & after.failures.keys()
    further = any(after.failures[test].frames[:1] > before.failures[test].frames[:1] for test in both)
    betters = scored.beats(parent) or scored.rank > best.rank
    return not after.rejected and bool(betters or before.failing - after.failing or further)

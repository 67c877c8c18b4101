"""The sliding window: proposals run at once, and take effect in launch order."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from evo import edits
from evo.core.candidate import Candidate
from evo.core.errors import EvoError, RefusedEditError
from evo.core.evaluation import Scored
from evo.core.model import Usage
from evo.journal.records import Generation, Proposed, StopReason
from evo.runtime.budget import BudgetReachedError
from evo.runtime.proposal import Draft, ExhaustedError, Proposal
from evo.runtime.step import Step
from evo.runtime.turn import Turn

if TYPE_CHECKING:
    from evo.runtime.run import Run

Propose = Callable[[Step], Awaitable[Draft]]
Metrics = Callable[[], Mapping[str, float]]

EXHAUSTED_AFTER = 64
"""So many exhausted briefs, with no new candidate between them, end the run."""


class Window:
    """A run's proposals. Proposal `n` is launched right after `n - width` is taken in.

    So what a strategy knows at each launch depends on neither timing nor the number of workers.
    """

    def __init__(self, run: "Run", start: Scored, width: int, stop_when_solved: bool) -> None:
        self.best = start
        self.stop_reason: StopReason | None = None
        self._run = run
        self._width = width
        self._stop_when_solved = stop_when_solved
        self._flight: deque[asyncio.Task[Proposal]] = deque()
        self._taken = 0
        self._fruitless = 0
        self._usage = Usage()
        self._seen = {edits.fingerprint(start.candidate)}
        self._asking = self._claiming = Turn()
        self._asking.end()

    async def slide(self, propose: Propose, metrics: Metrics) -> AsyncIterator[Proposal]:
        """See `Run.window`."""
        if not self._taken:
            self._record_generation(metrics)
        while True:
            while len(self._flight) < self._width and not self._why_stop():
                self._launch(propose)
            if not self._flight:
                self.stop_reason = self._why_stop()
                break
            try:
                proposal = await self._flight[0]
            except BudgetReachedError as reached:
                self.stop_reason = "solved" if self._why_stop() == "solved" else reached.limit
                await self.close()
                break
            except EvoError:
                # Replies on their way are paid for. They belong in the journal, for a resume.
                self._run.steps.meter.shut("error")
                await asyncio.wait(self._flight)
                raise
            self._take(proposal)
            yield proposal
            if self._taken % self._width == 0:
                self._record_generation(metrics)
        self._record_generation(metrics)

    async def close(self) -> None:
        """Drop the proposals that are under way."""
        for task in self._flight:
            task.cancel()
        await asyncio.gather(*self._flight, return_exceptions=True)
        self._flight.clear()

    def _why_stop(self) -> StopReason | None:
        limit = self._run.steps.budget.candidates
        if self._stop_when_solved and self.best.evaluation.passed:
            return "solved"
        if limit is not None and self._taken + len(self._flight) >= limit:
            return "candidates"
        return "exhausted" if self._fruitless >= EXHAUSTED_AFTER else None

    def _launch(self, propose: Propose) -> None:
        self._asking, self._claiming = asking, claiming = Turn(self._asking), Turn(self._claiming)
        step = self._run.step("propose", self._taken + len(self._flight), asking)
        drafting = asyncio.ensure_future(propose(step))
        drafting.add_done_callback(asking.end)
        task = asyncio.create_task(self._attempt(step, drafting, claiming, self.best))
        task.add_done_callback(claiming.end)
        task.add_done_callback(lambda _: drafting.cancel())
        self._flight.append(task)

    async def _attempt(
        self, step: Step, drafting: Awaitable[Draft], claiming: Turn, best: Scored
    ) -> Proposal:
        draft = await drafting
        parent = draft.parents[0].candidate
        usage = sum((reply.usage for reply in step.replies), Usage())
        try:
            candidate = self._apply(draft)
        except RefusedEditError as refusal:
            said = step.replies[-1].text if step.replies else ""
            return Proposal(step.index, draft, "refused", said, usage, str(refusal))
        proposal = Proposal(step.index, draft, "repeat", edits.diff(parent, candidate), usage)
        fingerprint = edits.fingerprint(candidate)
        async with claiming:
            if fingerprint in self._seen:
                return proposal
            self._seen.add(fingerprint)
        authors = frozenset([draft.arm.name] if draft.arm else []).union(*(p.authors for p in draft.parents))
        scored = await self._run.evaluate(candidate, authors)
        if scored.evaluation.passed and not best.beats(scored):
            scored = await self._run.confirm(scored)
        return replace(proposal, outcome="judged", reason=scored.evaluation.rejected, scored=scored)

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
        self._usage += proposal.usage
        draft, scored = proposal.draft, proposal.scored
        self._fruitless = 0 if scored else self._fruitless + isinstance(draft.changes, ExhaustedError)
        if scored and scored.rank > self.best.rank and not scored.evaluation.rejected:
            self.best = scored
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
            fitness=scored.evaluation.fitness if scored else None,
            score=scored.evaluation.score if scored else None,
            gained=proposal.gained,
            tokens=proposal.usage.tokens,
            usd=proposal.usage.usd,
        )
        self._run.record(f"propose/{proposal.index}", proposed)

    @property
    def _generation(self) -> int:
        return -(-self._taken // self._width)

    def _record_generation(self, metrics: Metrics) -> None:
        best = self.best.evaluation
        generation = Generation(
            generation=self._generation,
            candidates=self._taken,
            tokens=self._usage.tokens,
            usd=self._usage.usd,
            fitness=best.fitness,
            tests_passed=best.tests_passed,
            tests_total=best.tests_total,
            score=best.score,
            metrics=dict(metrics()),
        )
        self._run.record(f"generation/{self._generation}", generation)

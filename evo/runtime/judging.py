"""From a draft to a proposal: it is refused, it repeats an earlier launch, or the cascade judges it."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from evo import edits
from evo.core.candidate import Candidate
from evo.core.errors import RefusedEditError
from evo.core.evaluation import Descent, Evaluation, Scored
from evo.core.model import Reply, Usage
from evo.journal.records import SCREEN, Fingerprint
from evo.runtime.proposal import Draft, Proposal
from evo.runtime.step import Step
from evo.runtime.turn import Turn

if TYPE_CHECKING:
    from evo.runtime.run import Run


class _RepeatError(Exception):
    """A proposal that was launched earlier has the same fingerprint."""


class Judging:
    """Drafts arrive in any order. The earliest launch owns a fingerprint, whichever arrived first."""

    def __init__(self, run: "Run", start: Scored) -> None:
        self._run = run
        self._owners = {run.judge.fingerprint(start.candidate): -1}

    async def judge(self, step: Step, draft: Draft, claiming: Turn, best: Scored, *, quick: bool) -> Proposal:
        """What comes of `draft`, given the `best` at its launch. If `quick`, a shortcut may be taken."""
        parent = draft.parents[0]
        usage = sum((reply.usage for reply in step.replies), Usage())
        try:
            candidate = self._apply(draft)
        except RefusedEditError as refusal:
            last = step.replies[-1] if step.replies else Reply("")
            return Proposal(
                step.index, draft, "refused", last.text, usage, str(refusal), problem=last.problem
            )
        proposal = Proposal(step.index, draft, "repeat", edits.diff(parent.candidate, candidate), usage)
        descent = Descent(parent.evaluation, step.index) if quick else None
        try:
            evaluation = await self._evaluate_once(candidate, step.index, descent, claiming)
        except _RepeatError:
            return proposal
        scored = Scored(candidate, evaluation, edits.size(candidate), proposal.authors)
        if _shows_promise(scored, parent, best):
            scored = await self._run.in_full(scored)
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

    async def _evaluate_once(
        self, candidate: Candidate, index: int, descent: Descent | None, claiming: Turn
    ) -> Evaluation:
        """It does not wait for slower, earlier replies; if one of them makes it a repeat, it never counts."""
        steps, judge = self._run.steps, self._run.judge

        async def take() -> Fingerprint:
            return Fingerprint(judge.fingerprint(candidate))

        async def is_first() -> None:
            async with claiming:  # Each earlier turn ends as its proposal makes its claim.
                self._claim(fingerprint, index)

        fingerprint = await steps.do(Fingerprint, "fingerprint", candidate.id, take, timed=False)
        self._claim(fingerprint, index)
        claiming.end()
        evaluate = partial(judge.evaluate, candidate, descent=descent)
        found = await steps.do(Evaluation, SCREEN, candidate.id, evaluate, timed=True, proviso=is_first)
        await is_first()  # An evaluation that is read back has not asked.
        return found

    def _claim(self, fingerprint: Fingerprint, index: int) -> None:
        if self._owners.get(fingerprint.value, index) < index:
            raise _RepeatError
        self._owners[fingerprint.value] = index


def _shows_promise(scored: Scored, parent: Scored, best: Scored) -> bool:
    """Whether it betters a candidate, mends a test, or gets further in one than its parent."""
    before, after = parent.evaluation, scored.evaluation
    both = before.failures.keys() & after.failures.keys()
    further = any(after.failures[test].frames[:1] > before.failures[test].frames[:1] for test in both)
    betters = scored.beats(parent) or scored.rank > best.rank
    return not after.rejected and bool(betters or before.failing - after.failing or further)

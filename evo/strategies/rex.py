"""A baseline: Thompson sampling over which candidate to refine."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge

from evo.core.evaluation import Scored
from evo.operators import Editor, conclude
from evo.runtime import Draft, Run, Step


@dataclass
class _Belief:
    """A Beta distribution over the chance that one edit of `scored` ends the search."""

    scored: Scored
    alpha: float
    beta: float


@dataclass(frozen=True)
class Rex:
    """Prefers candidates that mend more, and loses faith in one with each edit that it has had."""

    confidence: Annotated[float, Ge(0)]
    """How many edits a candidate's progress weighs as."""
    minimise: bool

    async def search(self, run: Run, start: Scored) -> Scored:
        editor = Editor()
        beliefs = [self._prior(start, start)]

        def propose(step: Step) -> Awaitable[Draft]:
            chosen = max(beliefs, key=lambda each: step.rng.betavariate(each.alpha, each.beta))
            chosen.beta += 1  # At launch, so that a window spreads over several candidates.
            return editor.edit(step, chosen.scored)

        async for proposal in run.window(propose):
            editor.observe(proposal)
            if proposal.scored and not proposal.scored.evaluation.rejected:
                beliefs.append(self._prior(proposal.scored, start))
        return await conclude(run, start, minimising=self.minimise)

    def _prior(self, scored: Scored, start: Scored) -> _Belief:
        # From the start and not from zero: in a large suite, nearly all tests pass whatever the patch.
        lacking = 1 - start.evaluation.fitness
        gained = scored.evaluation.fitness - start.evaluation.fitness
        progress = max(gained / lacking, 0.0) if lacking else float(scored.beats(start))
        return _Belief(scored, 1 + self.confidence * progress, 1 + self.confidence * (1 - progress))

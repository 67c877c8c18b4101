"""How a search stands after the proposals taken in so far, and the records that say so."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from evo.core.evaluation import Scored
from evo.core.model import Usage
from evo.journal import total
from evo.journal.records import Generation, Proposed
from evo.runtime.proposal import Proposal

if TYPE_CHECKING:
    from evo.runtime.run import Run

Metrics = Callable[[], Mapping[str, float]]

MAX_FINALISTS = 32


class Standing:
    """The best candidates, and the cost so far. A generation is `width` proposals."""

    def __init__(self, run: "Run", start: Scored, width: int) -> None:
        self.best = start
        self.finalists = [start]
        self.taken = 0
        self.metrics: Metrics = dict
        self.width = width
        self._run = run
        self._usage = Usage()
        self._talk = Usage()
        """What plans, debates and reviews had cost when the latest proposal was taken in."""

    def take(self, proposal: Proposal) -> None:
        """Count, rank and journal the next proposal in launch order."""
        self.taken += 1
        self._usage += proposal.usage
        self._talk = total(self._run.talk.values())
        scored = proposal.scored
        if scored and not (scored.evaluation.at_best or scored.evaluation.rejected):
            ranked = sorted([*self.finalists, scored], key=lambda each: each.rank, reverse=True)
            self.best = ranked[0]
            self.finalists = [each for each in ranked if not self.best.beats(each)][:MAX_FINALISTS]
        self._run.record(f"propose/{proposal.index}", _proposed(proposal, self._generation))

    def record_generation(self) -> None:
        """Journal the generation as far as it has come."""
        best, usage = self.best.evaluation, self._usage + self._talk
        generation = Generation(
            generation=self._generation,
            candidates=self.taken,
            tokens=usage.tokens,
            usd=usage.usd,
            fitness=best.fitness,
            tests_passed=best.tests_passed,
            tests_total=best.tests_total,
            score=best.score,
            metrics=dict(self.metrics()),
        )
        self._run.record(f"generation/{self._generation}", generation)

    @property
    def _generation(self) -> int:
        return (self.taken + self.width - 1) // self.width


def _proposed(proposal: Proposal, generation: int) -> Proposed:
    draft, scored = proposal.draft, proposal.scored
    return Proposed(
        index=proposal.index,
        generation=generation,
        operator=draft.operator,
        parents=tuple(parent.id for parent in draft.parents),
        tier=draft.arm.tier if draft.arm else None,
        model=draft.arm.name if draft.arm else None,
        outcome=proposal.outcome,
        reason=proposal.reason,
        candidate=scored.id if scored else None,
        diff="" if proposal.outcome == "refused" else proposal.edit,
        fitness=scored.evaluation.fitness if scored and not scored.evaluation.at_best else None,
        score=scored.evaluation.score if scored else None,
        gained=proposal.gained,
        tokens=proposal.usage.tokens,
        usd=proposal.usage.usd,
    )

"""The ratchet: spikes are tried side by side, machines alone judge them, and only a gain is kept."""

import logging
from dataclasses import dataclass
from typing import Annotated, ClassVar

from annotated_types import Ge, Interval

from evo.core.evaluation import Scored
from evo.journal.ratchet import Approach, Halted
from evo.operators import Assignment, implement
from evo.operators.hypotheses import as_attempts, hypothesise
from evo.operators.spikes import best_gain, gains, keep, revert_the_rest
from evo.runtime import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ratchet:
    """Each round tries `spikes` hypotheses on the head. After `reverts` vain rounds in a row, it halts."""

    spikes: Annotated[int, Interval(ge=1, le=64)]
    fixes: Annotated[int, Interval(ge=0, le=64)]
    reverts: Annotated[int, Ge(1)]
    failed: tuple[Approach, ...] = ()
    """What earlier runs have tried in vain."""

    unreviewed: ClassVar[bool] = True

    async def search(self, run: Run, start: Scored) -> Scored:
        def done(spike: Assignment) -> bool:
            return run.over or bool(gains(spike))

        run.head, failed, reverts, number = start, list(self.failed), 0, 0
        while not (run.over or _is_perfect(run.head)):
            hypotheses = await hypothesise(run, run.head, number, self.spikes, failed)
            spikes = [Assignment(run.head, each, tried=as_attempts(failed)) for each in hypotheses]
            await implement(run, spikes, fixes=self.fixes, done=done, operator="spike")
            winner = await best_gain(run, spikes)
            failed += revert_the_rest(run, number, spikes, winner)
            run.head, reverts = (keep(run, winner), 0) if winner else (run.head, reverts + 1)
            number += 1
            if reverts == self.reverts and not run.limit:
                run.record("breaker", Halted(reverts))
                log.info("The circuit breaker halts the search, at strategy.reverts=%d.", reverts)
                break
        return run.head


def _is_perfect(head: Scored) -> bool:
    return head.evaluation.passed and head.evaluation.score is None

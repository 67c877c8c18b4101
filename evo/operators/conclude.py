"""How every strategy ends, so that they differ only in their search."""

from evo.core.evaluation import Scored
from evo.operators.minimise import minimise
from evo.runtime import Run


async def conclude(run: Run, start: Scored, *, minimising: bool) -> Scored:
    """The reviewers' choice among the run's finalists; `start` if nothing beat it."""
    if not run.best.beats(start):
        return start
    winner = await run.review.choose(run, run.finalists)
    return await minimise(run, winner) if minimising else winner

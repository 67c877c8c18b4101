"""Minimising: dropping each hunk that the tests and the score can do without."""

from contextlib import suppress

from evo import edits
from evo.core.evaluation import Scored
from evo.journal.records import Minimised
from evo.runtime import BudgetReachedError, Run


async def minimise(run: Run, winner: Scored) -> Scored:
    """A part of `winner` that does as well, and of which no single hunk can go; all, if tests cannot tell."""
    if run.blind or run.keep_whole:
        return winner
    with suppress(BudgetReachedError):
        smallest = winner
        # One hunk may be needed only by another, as an import is, so go on until a pass drops none.
        while (smaller := await _one_pass(run, smallest)) is not smallest:
            smallest = smaller
        if smallest is not winner and smallest.evaluation.passed:
            smallest = await run.confirm(smallest)
        if smallest is not winner and not winner.beats(smallest):
            run.record("minimise", Minimised(winner.id, smallest.id))
            return smallest
    return winner


async def _one_pass(run: Run, scored: Scored) -> Scored:
    kept = list(edits.hunks(scored.candidate))
    for hunk in reversed(kept.copy()):
        rest = [each for each in kept if each != hunk]
        smaller = await run.evaluate(edits.from_hunks(scored.candidate.base, rest), scored.authors)
        if not scored.beats(smaller):
            scored, kept = smaller, rest
    return scored

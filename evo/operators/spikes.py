"""Judging spikes with no model: which one wins, the commit that keeps it, and what the others came to."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from evo import edits
from evo.core.awaiting import all_of
from evo.core.evaluation import Evaluation, Scored
from evo.evaluation.criteria import selects
from evo.journal.ratchet import Approach, Coverage, Fate, Kept, Spike
from evo.operators.implement import Assignment
from evo.runtime import BudgetReachedError, Run

REMEMBERED_CHARACTERS = 1000


@dataclass(frozen=True)
class Gain:
    """A candidate of `spike` that beats the head, and breaks none of its tests."""

    spike: Assignment
    scored: Scored

    @property
    def standing(self) -> tuple[bool, float, int]:
        """Lower is better: the goal itself, which is a pass and its score; then the lint findings."""
        found = self.scored.evaluation
        return not found.passed, -found.merit[1], len(found.findings)

    @property
    def cost(self) -> tuple[int, float, int]:
        """Lower is better: the files changed; then the tests that are left, and the lines."""
        change = self.scored.candidate.since(self.spike.parent.candidate)
        return len(change.changes), -self.scored.evaluation.fitness, edits.size(change)


def regressions(before: Evaluation, after: Evaluation) -> list[str]:
    """The tests that passed and now fail. One that could not be built before has only come to light."""
    new = after.failing - before.failing if before.tests_passed else ()
    return sorted(test for test in new if not selects(before.failing, test))


def gains(spike: Assignment) -> list[Gain]:
    """Those among the spike's candidates."""
    head, made = spike.parent, (each.scored for each in spike.proposals if each.scored)
    better = (each for each in made if each.beats(head) and not each.evaluation.rejected)
    return [Gain(spike, each) for each in better if not regressions(head.evaluation, each.evaluation)]


async def best_gain(run: Run, spikes: Sequence[Assignment]) -> Gain | None:
    """The one with the fewest regressions, then the best coverage, then the fewest files."""
    found = {gain.scored.id: gain for spike in reversed(spikes) for gain in gains(spike)}
    best = min((gain.standing for gain in found.values()), default=None)
    rivals = [gain for gain in reversed(found.values()) if gain.standing == best]
    if len(rivals) < 2:  # A traced run is dear.
        return next(iter(rivals), None)
    shares = await all_of(_coverage(run, gain) for gain in rivals)
    return min(zip(shares, rivals, strict=True), key=lambda pair: (-pair[0], pair[1].cost))[1]


async def _coverage(run: Run, gain: Gain) -> float:
    head, candidate = gain.spike.parent.candidate, gain.scored.candidate

    async def trace() -> Coverage:
        return Coverage(await run.judge.coverage(candidate, head))

    try:
        traced = await run.steps.do(Coverage, "coverage", [head.id, candidate.id], trace, timed=True)
    except BudgetReachedError:
        return -math.inf
    return traced.share or 0.0


def keep(run: Run, gain: Gain) -> Scored:
    """Journal `gain` as a commit. It is the new head."""
    head, new = gain.spike.parent, gain.scored
    paths = ", ".join(new.candidate.since(head.candidate).changes)
    idea = gain.spike.instruction.replace("**", "") or f"Change {paths}"
    subject = idea.split(". ")[0].removesuffix(".")
    subject = subject if len(subject) <= 72 else f"{textwrap.wrap(subject, 69)[0]}..."
    body = [] if subject == idea.removesuffix(".") else [idea]
    paragraphs = [textwrap.fill(each, 72, break_long_words=False) for each in (*body, _outcome(head, new))]
    diff, hunks = edits.diff(head.candidate, new.candidate), edits.pack(new.candidate)
    run.record("kept", Kept(head.id, new.id, "\n\n".join([subject, *paragraphs]), diff, hunks))
    return new


def revert_the_rest(
    run: Run, number: int, spikes: Sequence[Assignment], winner: Gain | None
) -> list[Approach]:
    """Journal the fate of each spike of round `number`, and return the approaches that failed."""
    failed = []
    for index, spike in enumerate(spikes):
        if not spike.proposals:
            continue
        tested = [each.scored for each in spike.proposals if each.scored and each.edit]
        gained = [each.scored for each in gains(spike)]
        fate: Fate = "outdone" if gained else "failed" if tested else "untested"
        fate = "kept" if winner and winner.spike is spike else fate
        diff, outcome = "", f"That was refused: {spike.proposals[-1].reason or 'It changes nothing.'}"
        if gained or tested:
            made = (gained or tested)[-1]
            diff = edits.diff(spike.parent.candidate, made.candidate, context=1)
            outcome = _outcome(spike.parent, made)
        approach = Approach(spike.instruction, diff[:REMEMBERED_CHARACTERS], outcome[:REMEMBERED_CHARACTERS])
        run.record(f"spike/{number}/{index}", Spike(number, approach, fate))
        if fate == "failed":
            failed.append(approach)
    return failed


def _outcome(head: Scored, made: Scored) -> str:
    before, after = head.evaluation, made.evaluation
    if after.rejected:
        return f"That was rejected: {after.rejected}"
    if broken := regressions(before, after):
        return f"That broke {', '.join(broken[:3])}."
    if not made.beats(head):
        return "That mended nothing." if after.score is None else f"That scored only {after.score:g}."
    tests = f"{after.tests_passed} of {after.tests_total} tests pass"
    if after.score is None:
        return f"{tests}; {before.tests_passed} did before."
    return f"{tests}, and the score is {after.score:g}."

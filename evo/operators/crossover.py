"""Crossover: gains that were made apart are merged, with no model call."""

from collections import deque
from dataclasses import dataclass

from evo import edits
from evo.archive import Archive
from evo.core.candidate import Candidate
from evo.core.evaluation import Scored
from evo.runtime import Draft, Proposal

GAINS = 32
"""So many of the latest gains are kept. They need not be elites: two gains can compete for one cell."""


@dataclass(frozen=True)
class _Gain:
    """`scored` does something that `base` does not, and the lines in which they differ are the cause."""

    scored: Scored
    base: Scored


class Crossover:
    """Adds to an archive's best the gains that it lacks: all at once, and failing that one by one."""

    def __init__(self, start: Scored) -> None:
        self._start = start
        self._gains: deque[_Gain] = deque(maxlen=GAINS)
        self._tried: set[tuple[str, ...]] = set()

    def propose(self, archive: Archive) -> Draft | None:
        """The most promising merge that has not been offered yet, if there is one."""
        best, *others = archive.elites
        failing = best.evaluation.failing
        gains = [*reversed(self._gains), *(_Gain(elite, self._start) for elite in others if failing)]
        promising = [gain for gain in gains if self._promises(gain, failing)]
        for choice in (promising, *([gain] for gain in promising)):
            if self._is_new(best.id, *(gain.scored.id for gain in choice)):
                merged, donors = self._merge(best, choice)
                if donors and self._is_new(merged.id):
                    return Draft("crossover", (best, *donors), merged.since(best.candidate).changes)
        return None

    def observe(self, proposal: Proposal) -> None:
        """Take note of what came of a proposal."""
        scored, parent = proposal.scored, proposal.parent
        if proposal.draft.operator == "crossover":
            if not proposal.gained and len(proposal.draft.parents) == 2:
                kept = (gain for gain in self._gains if gain.scored is not proposal.draft.parents[1])
                self._gains = deque(kept, maxlen=GAINS)
        elif scored and proposal.gained:
            # A test may pass thanks to an earlier step that gained nothing, so those are taken along.
            self._gains.append(_Gain(scored, self._start if parent.evaluation.failing else parent))

    def _merge(self, best: Scored, gains: list[_Gain]) -> tuple[Candidate, list[Scored]]:
        """`best` with each of `gains` that still has something to add, and where those came from."""
        merged, failing, donors = best.candidate, best.evaluation.failing, []
        for gain in gains:
            if self._promises(gain, failing) and (grown := _grafted(merged, gain)) != merged:
                merged, failing = grown, self._failing(gain.scored, failing)
                donors.append(gain.scored)
        return merged, donors

    def _promises(self, gain: _Gain, failing: frozenset[str]) -> bool:
        """Whether it should help a candidate that fails `failing`: with those, or else with its score."""
        if failing:
            return len(self._failing(gain.scored, failing)) < len(failing)
        return gain.base.evaluation.passed and gain.scored.beats(gain.base)

    def _failing(self, donor: Scored, failing: frozenset[str]) -> frozenset[str]:
        """What a merge would fail, if each patch mends and breaks the same as it does alone."""
        theirs, targets = donor.evaluation.failing, self._start.evaluation.failing
        return (failing & theirs) | ((failing | theirs) - targets)

    def _is_new(self, *ids: str) -> bool:
        new = ids not in self._tried
        self._tried.add(ids)
        return new


def _grafted(stock: Candidate, gain: _Gain) -> Candidate:
    """Where the two disagree, `stock` is kept: a patch that mends one test and breaks another still helps."""
    base = gain.base.candidate
    ours, theirs = stock.since(base), gain.scored.candidate.since(base)
    if (merged := edits.merge(ours, theirs)) is None:
        merged = ours
        for hunk in edits.hunks(theirs):
            if (more := edits.merge(merged, edits.from_hunks(base, [hunk]))) is not None:
                merged = more
    return base.changed(merged.changes)

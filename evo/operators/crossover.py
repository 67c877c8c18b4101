"""Crossover: two elites that mend different tests are merged, with no model call."""

from collections.abc import Awaitable

from evo import edits
from evo.archive import Archive
from evo.core.candidate import Candidate
from evo.core.evaluation import Scored
from evo.runtime import Draft

MATES = 4
"""So many of the best elites look for a partner."""


class Crossover:
    """Finds merges that promise to beat an archive's best, and never offers one twice."""

    def __init__(self, start: Scored) -> None:
        self._start = start.candidate
        self._tried: set[frozenset[str]] = set()
        self._made: set[str] = set()

    def propose(self, archive: Archive) -> Awaitable[Draft] | None:
        """The most promising merge of two of the archive's elites, if there is one."""
        for first, second in _promising(archive):
            if (pair := frozenset((first.id, second.id))) in self._tried:
                continue
            self._tried.add(pair)
            changes = _merge(self._since_start(first), self._since_start(second)).changes
            merged = first.candidate.changed(changes)
            if merged.id not in pair and merged.id not in self._made:
                self._made.add(merged.id)
                return _ready(Draft("crossover", (first, second), changes))
        return None

    def _since_start(self, elite: Scored) -> Candidate:
        """`elite` as a patch on the start, so that a line which it only inherits conflicts with nothing."""
        paths = [*self._start.changes, *elite.candidate.changes]
        return Candidate(self._start).changed({path: elite.candidate.get(path) for path in paths})


def _promising(archive: Archive) -> list[tuple[Scored, Scored]]:
    """The pairs of elites whose merge should fail fewer tests than the best does; the fewest first."""
    elites = archive.elites
    pairs = [(first, second) for place, first in enumerate(elites[:MATES]) for second in elites[place + 1 :]]
    better = [pair for pair in pairs if _failures(archive, *pair) < len(elites[0].evaluation.failing)]
    return sorted(better, key=lambda pair: (_failures(archive, *pair), pair[0].size + pair[1].size))


def _failures(archive: Archive, first: Scored, second: Scored) -> int:
    """How many tests the merge would fail, if each patch mends and breaks the same as it does alone."""
    failing = first.evaluation.failing | second.evaluation.failing
    return len(failing - archive.mended(first) - archive.mended(second))


def _merge(first: Candidate, second: Candidate) -> Candidate:
    """Where the two disagree, `first` is kept: a patch that mends one test and breaks another still helps."""
    if (whole := edits.merge(first, second)) is not None:
        return whole
    for hunk in edits.hunks(second):
        if (merged := edits.merge(first, edits.from_hunks(first.base, [hunk]))) is not None:
            first = merged
    return first


async def _ready(draft: Draft) -> Draft:
    return draft

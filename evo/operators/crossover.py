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

    def __init__(self) -> None:
        self._tried: set[frozenset[str]] = set()
        self._made: set[str] = set()

    def propose(self, archive: Archive) -> Awaitable[Draft] | None:
        """The most promising merge of two of the archive's elites, if there is one."""
        elites = archive.elites
        pairs = [
            (len(failing), first.size + second.size, first, second)
            for position, first in enumerate(elites[:MATES])
            for second in elites[position + 1 :]
            if frozenset((first.id, second.id)) not in self._tried
            and len(failing := _expected(archive, first, second)) < len(elites[0].evaluation.failing)
        ]
        for *_, first, second in sorted(pairs, key=lambda pair: pair[:2]):
            self._tried.add(frozenset((first.id, second.id)))
            merged = _merge(first.candidate, second.candidate)
            if merged.id not in {first.id, second.id} and merged.id not in self._made:
                self._made.add(merged.id)
                return _ready(Draft("crossover", (first, second), merged.changes))
        return None


def _merge(first: Candidate, second: Candidate) -> Candidate:
    """Where the two disagree, `first` is kept: a patch that mends one test and breaks another still helps."""
    if (whole := edits.merge(first, second)) is not None:
        return whole
    for hunk in edits.hunks(second):
        if (merged := edits.merge(first, edits.from_hunks(first.base, [hunk]))) is not None:
            first = merged
    return first


def _expected(archive: Archive, first: Scored, second: Scored) -> frozenset[str]:
    """What the merge would still fail, if each patch mends and breaks the same as it does alone."""
    failing = first.evaluation.failing | second.evaluation.failing
    return failing - archive.mended(first) - archive.mended(second)


async def _ready(draft: Draft) -> Draft:
    return draft

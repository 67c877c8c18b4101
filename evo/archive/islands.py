"""Islands: archives that evolve apart, and mix only by migration."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evo.archive.archive import Archive
from evo.archive.measures import Measure
from evo.core.evaluation import Scored


@dataclass(frozen=True)
class Placement:
    """A candidate took a cell of an island."""

    candidate: str
    island: int
    cell: dict[str, tuple[int, str]]
    """The bin and its label, for each measure."""
    fitness: float
    score: float | None


class Islands:
    """A ring of archives, which tells `watch` of each new elite.

    `overall` is the best of them all in each cell. It is for reports, and no parent is drawn from it.
    """

    def __init__(
        self, count: int, measures: Sequence[Measure], start: Scored, watch: Callable[[Placement], None]
    ) -> None:
        self._measures = measures
        self._watch = watch
        self.archives = [Archive(measures, start) for _ in range(count)]
        self.overall = Archive(measures, start)
        for island in range(count):
            watch(self._placement(island, start))

    def add(self, island: int, scored: Scored) -> None:
        """Offer `scored` to one island."""
        if self.archives[island].add(scored):
            self.overall.add(scored)
            self._watch(self._placement(island, scored))

    def migrate(self, migrants: int) -> None:
        """Offer each island's best `migrants` to the next island of the ring."""
        leaving = [archive.elites[:migrants] for archive in self.archives]
        for island, elites in enumerate(leaving):
            for elite in elites:
                self.add((island + 1) % len(self.archives), elite)

    def metrics(self) -> dict[str, float]:
        """The cells filled, the coverage and the QD score, over all islands."""
        overall = self.overall
        return {"cells": len(overall.cells), "coverage": overall.coverage, "qd_score": overall.qd_score}

    def _placement(self, island: int, scored: Scored) -> Placement:
        bins = zip(self._measures, self.overall.cell(scored), strict=True)
        cell = {measure.name: (position, measure.labels[position]) for measure, position in bins}
        return Placement(scored.id, island, cell, scored.evaluation.fitness, scored.evaluation.score)

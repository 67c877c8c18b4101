"""One MAP-Elites archive."""

import math
from collections.abc import Sequence
from random import Random

from evo.archive.measures import Measure
from evo.core.evaluation import Scored

Cell = tuple[int, ...]

PATIENCE = 16
"""When so many parents have been drawn since the best was found, it may be a dead end."""


class Archive:
    """The best candidate seen in each cell of a grid of measures. It begins with `start`."""

    def __init__(self, measures: Sequence[Measure], start: Scored) -> None:
        self._measures = measures
        self._start = start
        self.cells: dict[Cell, Scored] = {self.cell(start): start}
        self._stalled = 0

    def cell(self, scored: Scored) -> Cell:
        """Where `scored` belongs."""
        return tuple(measure.bin(scored) for measure in self._measures)

    def admits(self, scored: Scored) -> bool:
        """Whether `scored` would become an elite. An elite yields only to a better one."""
        elite = self.cells.get(self.cell(scored))
        return not scored.evaluation.rejected and (elite is None or scored.rank > elite.rank)

    def add(self, scored: Scored) -> bool:
        """Whether `scored` became an elite."""
        if admitted := self.admits(scored):
            if scored.beats(self.elites[0]):
                self._stalled = 0
            self.cells[self.cell(scored)] = scored
        return admitted

    @property
    def elites(self) -> list[Scored]:
        """Every elite, the best first."""
        return sorted(self.cells.values(), key=lambda elite: elite.rank, reverse=True)

    def sample(self, rng: Random, greed: float) -> Scored:
        """A parent: the best elite with probability `greed`, else any, the likelier the higher its rank.

        One that mends only a part of what the best mends is passed over, until the search stalls.
        """
        elites = self.elites
        self._stalled += 1
        if rng.random() < greed:
            return elites[0]
        if self._stalled <= PATIENCE:
            elites = [each for each in elites if not self.mended(each) < self.mended(elites[0])]
        return rng.choices(elites, [1 / place for place in range(1, len(elites) + 1)])[0]

    def inspirations(self, parent: Scored, rng: Random, count: int) -> tuple[Scored, ...]:
        """Up to `count` elites with something to teach `parent`: a test that it fails, or a gain in score."""
        if parent.evaluation.failing:
            others = [e for e in self.elites if self.mended(e) - self.mended(parent)]
        else:
            others = [e for e in self.elites if e.id != parent.id and e.beats(self._start)]
        best = others[: 2 * count]
        return tuple(rng.sample(best, min(count, len(best))))

    def mended(self, scored: Scored) -> frozenset[str]:
        """What fails at the start and no longer does in `scored`."""
        return self._start.evaluation.failing - scored.evaluation.failing

    @property
    def coverage(self) -> float:
        """The share of all cells that hold an elite."""
        return len(self.cells) / math.prod(len(measure.labels) for measure in self._measures)

    @property
    def qd_score(self) -> float:
        """The sum over the elites of their fitness, plus what their score gains on the start's."""
        floor = self._start.evaluation.score or 0.0
        evaluations = [elite.evaluation for elite in self.cells.values()]
        gains = (max(each.score - floor, 0.0) for each in evaluations if each.score is not None)
        return sum(each.fitness for each in evaluations) + sum(gains)

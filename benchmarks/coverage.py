"""Whether the report's 95% intervals cover the truth, and how often its test finds what is not there.

    python -m benchmarks.coverage --studies 1000

Each simulated study draws its tasks' solve rates from a beta distribution with a known mean, and then its
runs. A cell of the grid is one number of tasks, of seeds, one mean and one correlation within a task.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from scipy import special

from evo.analysis.statistics.intervals import (
    Array,
    Interval,
    band,
    bounded,
    paired,
    per,
    skewed,
    student,
    units,
)
from evo.analysis.statistics.pairs import LEVEL, difference, sign_flip
from evo.analysis.statistics.settings import RATE, any_of_k

TASKS, SEEDS = (2, 3, 5, 10, 20, 50), (1, 3, 5, 10)
MEANS = (0.02, 0.1, 0.5, 0.9, 0.98)
CORRELATIONS = (0.05, 0.5, 0.9)
"""Between two runs of one task: the share of the variance that lies between tasks."""
WEAKER = 0.6
"""The rate of the second setting, as a share of the first's."""

Finding = tuple[str, float]


@dataclass(frozen=True)
class Cell:
    """So many studies of one design. Arrays have a row for each task or run, and a column for each study."""

    tasks: int
    seeds: int
    mean: float
    correlation: float
    studies: int
    rng: np.random.Generator

    @property
    def shape(self) -> tuple[float, float]:
        """Of the beta distribution of the tasks' rates."""
        size = 1 / self.correlation - 1
        return self.mean * size, (1 - self.mean) * size

    def rates(self) -> Array:
        """Each task's true rate."""
        return self.rng.beta(*self.shape, (self.tasks, self.studies))

    def shares(self, rates: Array) -> Array:
        """Each task's share of solved runs."""
        return self.rng.binomial(self.seeds, rates) / self.seeds


def _covered(interval: Interval, truth: float) -> float:
    return float(((interval.low <= truth) & (truth <= interval.high)).mean())


def one_setting(cell: Cell) -> Iterator[Finding]:
    """The coverage of the intervals of a single setting."""
    solved = cell.rng.random((cell.tasks * cell.seeds, cell.studies)) < cell.rates().repeat(cell.seeds, 0)
    names = np.arange(cell.tasks).repeat(cell.seeds)
    rate = band(solved, names, RATE)
    yield "solve rate", _covered(rate, cell.mean)
    yield "solve rate, if runs were taken as independent", _covered(bounded(solved), cell.mean)
    yield "solve rate, by Student's interval over tasks", _covered(band(solved, names), cell.mean)

    k, (a, b) = (cell.seeds + 1) // 2, cell.shape
    passes = any_of_k(solved.reshape(cell.tasks, cell.seeds, -1).sum(axis=1), cell.seeds, k)
    yield "pass@k", _covered(bounded(passes), 1 - special.beta(a, b + k) / special.beta(a, b))

    # A failed run uses up a budget of 1, and a solved one any part of it. Tasks differ in price, around 1.
    used, truth = units(np.where(solved, cell.rng.random(solved.shape), 1), names), 1 - cell.mean / 2
    prices = {
        "": cell.rng.gamma(4, 1 / 4, used.shape),
        ", heavy tail": cell.rng.lognormal(-1 / 2, 1, used.shape),
    }
    for kind, price in prices.items():
        cost = skewed(price * used)
        yield f"mean cost{kind}", _covered(cost, truth)
        yield f"mean cost{kind}, by Student's interval", _covered(student(price * used), truth)
        yield f"cost per solve{kind}", _covered(per(cost, rate), truth / cell.mean)


def two_settings(cell: Cell) -> Iterator[Finding]:
    """The coverage of a difference, and how often the test rejects: with no difference, and with one."""
    rates = cell.rates()
    # The settings find the same tasks hard, or each its own.
    for others in (rates, cell.rates()):
        for share, name in {1.0: "false positives", WEAKER: "power"}.items():
            differences = cell.shares(rates) - cell.shares(others * share)
            yield "difference", _covered(paired(differences), cell.mean * (1 - share))
            if name != "power" or cell.mean == 0.5:
                yield name, _rejected(differences)


def _rejected(differences: Array) -> float:
    studies, times = np.unique(np.sort(differences.T.round(9)), axis=0, return_counts=True)
    return float(np.average([sign_flip(study) <= LEVEL for study in studies], weights=times))


def one_task(seeds: int, rate: float) -> Iterator[Finding]:
    """With a single task nothing need be drawn: these are sums over all outcomes."""
    outcomes = np.arange(seeds + 1)
    tests = [
        [difference({"": (a, seeds)}, {"": (b, seeds)}) for b in range(seeds + 1)] for a in range(seeds + 1)
    ]
    low, high, p = (
        np.array([[each[name] for each in row] for row in tests]) for name in ("low", "high", "p")
    )

    def chances(rate: float) -> Array:
        return np.asarray(special.comb(seeds, outcomes) * rate**outcomes * (1 - rate) ** (seeds - outcomes))

    alone = bounded(np.arange(seeds)[:, None] < outcomes)
    yield "solve rate", float(chances(rate) @ ((alone.low <= rate) & (rate <= alone.high)))
    yield "false positives", float(chances(rate) @ (p <= LEVEL) @ chances(rate))
    for other in (rate, rate * WEAKER):
        truth = rate - other
        yield "difference", float(chances(rate) @ ((low <= truth) & (truth <= high)) @ chances(other))


def simulate(
    studies: int, tasks: Sequence[int] = TASKS, seeds: Sequence[int] = SEEDS
) -> dict[str, list[float]]:
    """What was found in each cell of the grid, by the name of the measure."""
    found, rng = defaultdict(list), np.random.default_rng(0)
    for design in product(tasks, seeds, MEANS, CORRELATIONS):
        cell = Cell(*design, studies, rng)
        for name, value in (*one_setting(cell), *two_settings(cell)):
            found[name].append(value)
    for count, rate in product(seeds, MEANS):
        for name, value in one_task(count, rate):
            found[f"{name}, one task"].append(value)
    return found


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description="Simulate the coverage of the report's intervals.")
    parser.add_argument("--studies", type=int, default=1000, help="for each cell")
    parser.add_argument("--tasks", type=int, nargs="+", default=TASKS)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    options = parser.parse_args()
    table = Table("% of studies", "cells", "least", "5th percentile", "median", "most", box=box.MARKDOWN)
    for name, values in simulate(options.studies, options.tasks, options.seeds).items():
        table.add_row(
            name, str(len(values)), *(f"{x:.1f}" for x in 100 * np.quantile(values, [0, 0.05, 0.5, 1]))
        )
    Console(width=120).print(table)


if __name__ == "__main__":
    main()

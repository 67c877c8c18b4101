"""Means with 95% intervals. Runs of one task resemble each other, so the unit is the task."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

TAIL = 0.025
Array = NDArray[np.float64]


class Interval(NamedTuple):
    """An estimate and its 95% interval: numbers, or arrays with one number for each point of a curve."""

    mean: Array
    low: Array
    high: Array


def band(values: ArrayLike, tasks: ArrayLike, bounds: tuple[float, float] | None = None) -> Interval:
    """The mean over tasks of `values`, which has a number or a row of them for each run.

    With `bounds`, such as (0, 1) for a rate, the interval stays within them and is never a point. Without,
    it is Student's. If all runs are of one task, it is over those runs, and speaks of that task alone.
    """
    sample = units(values, tasks)
    return bounded(sample, *bounds) if bounds else student(sample)


def units(values: ArrayLike, tasks: ArrayLike) -> Array:
    """What counts as independent: each task's mean; or the runs themselves, if there is one task."""
    numbers = np.asarray(values, dtype=float)
    codes, names = pd.factorize(np.asarray(tasks))
    if len(names) == 1:
        return numbers
    sums = np.zeros((len(names), *numbers.shape[1:]))
    np.add.at(sums, codes, numbers)
    return (sums.T / np.bincount(codes)).T


def bounded(sample: ArrayLike, least: float = 0, most: float = 1) -> Interval:
    """Gaffke's interval for the mean of numbers in a known range; for zeros and ones, Clopper and Pearson's.

    The upper limit is a quantile of the Bayesian bootstrap's mean, with one imagined unit at `most`; the
    lower likewise. A beta distribution with the same two moments stands in for it, so nothing is drawn.
    """
    numbers, span = np.asarray(sample, dtype=float), most - least
    shares = (numbers - least) / span
    low, high = most - span * _upper_limit(1 - shares), least + span * _upper_limit(shares)
    return Interval(numbers.mean(axis=0), low, high)


def _upper_limit(shares: Array) -> Array:
    from scipy import special  # The report of a single run has no interval, and should not wait for it.

    padded = np.concatenate([shares, np.ones_like(shares[:1])])
    mean, variance = padded.mean(axis=0), padded.var(axis=0) / (len(padded) + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        size = mean * (1 - mean) / variance - 1
        quantile = special.betaincinv(mean * size, (1 - mean) * size, 1 - TAIL)
    limit: Array = np.where(mean > 1 - 1e-12, 1.0, quantile)
    return limit


def binomial(shares: ArrayLike) -> Interval:
    """Clopper and Pearson's interval, with the sum of numbers in [0, 1] as the count of successes.

    It is wider than `bounded` for numbers between, but its limits always rise with the mean: it can rank.
    """
    from scipy import special

    numbers = np.asarray(shares, dtype=float)
    won, lost = numbers.sum(), (1 - numbers).sum()
    low = np.where(won > 0, special.betaincinv(won, lost + 1, TAIL), 0.0)
    return Interval(numbers.mean(), low, np.where(lost > 0, special.betaincinv(won + 1, lost, 1 - TAIL), 1.0))


def student(sample: Array) -> Interval:
    """Student's interval for a mean. Its limits are NaN for a sample of one."""
    from scipy import special

    mean, count = sample.mean(axis=0), len(sample)
    margin = special.stdtrit(count - 1, 1 - TAIL) * np.sqrt(sample.var(axis=0) / ((count - 1) or np.nan))
    return Interval(mean, mean - margin, mean + margin)


def skewed(costs: Array) -> Interval:
    """For a mean cost: Student's interval cut off at 0, with the dearest unit's part added on top.

    A small sample tends to miss the rare dear task. Fay and Feuer allow for one in the same way.
    """
    mean, low, high = student(costs)
    return Interval(mean, np.maximum(low, 0), high + costs.max(axis=0) / len(costs))


def paired(differences: Array) -> Interval:
    """For the mean of differences of rates."""
    return bounded(differences, -1, 1)


def over_seeds(values: ArrayLike, tasks: ArrayLike) -> tuple[Array, Array]:
    """The mean over tasks, and its standard error over seeds on these same tasks; NaN with one run each."""
    runs = pd.DataFrame(np.asarray(values, dtype=float))
    by_task = runs.groupby(np.asarray(tasks))
    sizes = by_task.size().to_numpy()
    squares = (runs - by_task.transform("mean")).to_numpy() ** 2
    variance = squares.sum(axis=0) / ((len(runs) - len(sizes)) or np.nan)
    return units(values, tasks).mean(axis=0), np.sqrt(variance * (1 / sizes).sum()) / len(sizes)


def unpaired(first: Interval, second: Interval) -> Interval:
    """For the first less the second of two independent estimates, from their own intervals (Newcombe)."""
    mean = first.mean - second.mean
    below = np.hypot(first.mean - first.low, second.high - second.mean)
    return Interval(mean, mean - below, mean + np.hypot(first.high - first.mean, second.mean - second.low))


def per(cost: Interval, rate: Interval) -> Interval:
    """A cost over a rate, infinite at 0. Failures also cost most, so the worst limits go together."""

    def ratio(above: Array, below: Array) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where((below == 0) & ~np.isnan(above), np.inf, above / below)

    return Interval(ratio(cost.mean, rate.mean), ratio(cost.low, rate.high), ratio(cost.high, rate.low))

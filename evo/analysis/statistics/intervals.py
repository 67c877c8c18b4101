"""Means with 95% intervals. Runs of one task resemble each other, so the unit is the task."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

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
    return bounded(sample, *bounds) if bounds else _student(sample)


def units(values: ArrayLike, tasks: ArrayLike) -> Array:
    """What counts as independent: each task's mean; or the runs themselves, if there is one task."""
    numbers = np.asarray(values, dtype=float)
    codes, names = pd.factorize(np.asarray(tasks))
    if len(names) == 1:
        return numbers
    sums = np.zeros((len(names), *numbers.shape[1:]))
    np.add.at(sums, codes, numbers)
    return (sums.T / np.bincount(codes)).T


def bounded(sample: Array, least: float = 0, most: float = 1, doubt: float = 1) -> Interval:
    """Gaffke's interval for the mean of numbers in a known range; for zeros and ones, Clopper and Pearson's.

    The upper limit is a quantile of the Bayesian bootstrap's mean, with `doubt` imagined units at `most`; the
    lower likewise. A beta distribution with the same two moments stands in for it, so nothing is drawn.
    """
    shares = (sample - least) / (most - least)
    mean = shares.mean(axis=0)
    low, high = 1 - _upper_limit(1 - shares, doubt), _upper_limit(shares, doubt)
    span = most - least
    return Interval(
        sample.mean(axis=0), least + span * np.minimum(low, mean), least + span * np.maximum(high, mean)
    )


def _upper_limit(shares: Array, doubt: float) -> Array:
    weight = len(shares) + doubt
    mean = (shares.sum(axis=0) + doubt) / weight
    variance = (((shares - mean) ** 2).sum(axis=0) + doubt * (1 - mean) ** 2) / weight / (weight + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        size = mean * (1 - mean) / variance - 1
        return np.where(mean > 1 - 1e-12, 1.0, special.betaincinv(mean * size, (1 - mean) * size, 1 - TAIL))


def _student(sample: Array) -> Interval:
    mean, count = sample.mean(axis=0), len(sample)
    if count < 2:
        return Interval(mean, mean * np.nan, mean * np.nan)
    margin = special.stdtrit(count - 1, 1 - TAIL) * sample.std(axis=0, ddof=1) / np.sqrt(count)
    return Interval(mean, mean - margin, mean + margin)

"""Whether one setting solves more than another, on the tasks that both have."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from evo.analysis.labels import UNKNOWN
from evo.analysis.statistics.intervals import Array, bounded, paired, unpaired
from evo.analysis.study import Study
from evo.core.errors import InputError, did_you_mean

LEVEL = 0.05
FEWEST_TASKS = 6
"""With fewer that differ, no outcome of the sign-flip test is as rare as `LEVEL`."""
MOST_SETTINGS = 20
"""With more, the pairs are too many to read or to correct for, and the first setting is the baseline."""
_GRID = 840
"""Rates of up to 8 runs are whole numbers of these parts. Rounding others leaves the test valid."""
_COLUMNS = ("a", "b", "tasks", "rate_a", "rate_b", "difference", "low", "high", "wins", "ties", "losses", "p")

Counts = dict[str, tuple[int, int]]
"""The accepted runs and all runs, by the name of the task."""


def comparisons(study: Study, baseline: str | None = None) -> pd.DataFrame:
    """A row for each pair of settings, or for each setting against `baseline`, which is a label.

    `difference` is the solve rate of `a` less that of `b`. `p_holm` is corrected for all the rows.
    """
    counts = count_tasks(study.runs, "label")
    labels = [label for label in counts if label != UNKNOWN]
    if baseline is None and len(labels) <= MOST_SETTINGS:
        pairs = list(combinations(labels, 2))
    else:
        base = labels[0] if baseline is None else _label(study, baseline)
        pairs = [(label, base) for label in labels if label != base]
    return corrected([{"a": a, "b": b} | difference(counts[a], counts[b]) for a, b in pairs])


def _label(study: Study, name: str) -> str:
    runs = study.runs
    named = runs["label"][(runs["label"] == name) | (runs["setting"] == name)]
    if named.empty:
        raise InputError(
            f"baseline: no setting is called '{name}'. {did_you_mean(name, set(runs['setting']))}"
        )
    return str(named.iloc[0])


def count_tasks(runs: pd.DataFrame, by: str, within: str = "task") -> dict[str, Counts]:
    """The `Counts` for each value of the column `by`. Their keys are from the column `within`."""
    counts: dict[str, Counts] = {}
    sums = runs.groupby([by, within], sort=False)["accepted"].agg(["sum", "size"]).reset_index()
    for name, task, accepted, size in sums.itertuples(index=False, name=None):
        counts.setdefault(name, {})[task] = accepted, size
    return counts


def difference(first: Counts, second: Counts) -> dict[str, Any]:
    """The first's solve rate less the second's, paired by the task's name, with an interval and a p-value."""
    tasks = sorted(first.keys() & second.keys())
    if not tasks:
        return {"tasks": 0, "wins": 0, "ties": 0, "losses": 0}
    a, b = (np.array([side[task][0] / side[task][1] for task in tasks]) for side in (first, second))
    if len(tasks) > 1:
        interval, p = paired(a - b), sign_flip(a - b)
    else:
        from scipy.stats import fisher_exact  # It takes half a second to load.

        sides = first[tasks[0]], second[tasks[0]]
        interval = unpaired(*(bounded(np.arange(size) < accepted) for accepted, size in sides))
        p = float(fisher_exact(np.array([[won, size - won] for won, size in sides])).pvalue)
    return {
        "tasks": len(tasks),
        "rate_a": a.mean(),
        "rate_b": b.mean(),
        **dict(zip(("difference", "low", "high"), map(float, interval), strict=True)),
        "wins": int((a > b).sum()),
        "ties": int((a == b).sum()),
        "losses": int((a < b).sum()),
        "p": p,
    }


def sign_flip(differences: Array) -> float:
    """The two-sided p-value of the paired permutation test, over every assignment of signs."""
    steps = np.rint(differences * _GRID).astype(int)
    if not steps.any():
        return 1.0
    steps = steps[steps != 0] // np.gcd.reduce(steps)
    chances = np.ones(1)  # Of each sum of the sizes that get a plus.
    for size in np.sort(np.abs(steps)):
        gap = np.zeros(size)
        chances = (np.concatenate([chances, gap]) + np.concatenate([gap, chances])) / 2
    lesser = min(steps[steps > 0].sum(), -steps[steps < 0].sum())
    return min(1.0, 2 * float(chances[: lesser + 1].sum()))


def corrected(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Rows of `difference` as a frame, with Holm's correction for all that have a p-value."""
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    rising = frame["p"].astype(float).dropna().sort_values()
    frame["p_holm"] = (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1)
    return frame.assign(significant=frame["p_holm"] <= LEVEL)

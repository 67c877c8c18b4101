"""How runs come on, on one scale of cost."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evo.analysis.statistics.intervals import over_seeds
from evo.analysis.study import Study

_POINTS = 200


def best_curve(study: Study, x: str, y: str = "fitness") -> pd.DataFrame:
    """Each setting's mean best `y` within each cost `x`, ± one standard error: label, x, y, low, high.

    A setting whose cost is unknown has no rows.
    """
    runs, frame = study.runs.set_index("run"), study.generations
    points: list[tuple[object, ...]] = []
    for label, rows in frame.groupby(frame["run"].map(runs["label"])):
        if rows[x].notna().all() and rows[y].notna().any():
            grid, values = aligned(rows, x, y)
            mean, error = over_seeds(values, runs["task"][values.index])
            points += [(label, *each) for each in zip(grid, mean, mean - error, mean + error, strict=True)]
    return pd.DataFrame(points, columns=["label", "x", "y", "low", "high"])


def aligned(rows: pd.DataFrame, x: str, y: str) -> tuple[NDArray[np.float64], pd.DataFrame]:
    """Points along `x`, and a row for each run with its latest `y` at each, or before that its first."""
    grid = np.unique(rows[x].to_numpy(float))
    if len(grid) > _POINTS:
        grid = np.linspace(grid[0], grid[-1], _POINTS)
    point = np.where(rows["run"].duplicated(), np.searchsorted(grid, rows[x]), 0)
    latest = rows[y].groupby([rows["run"], point]).last()
    return grid, latest.unstack().reindex(columns=range(len(grid))).ffill(axis=1)

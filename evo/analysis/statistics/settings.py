"""What each setting solves, and what that costs. Every task weighs the same, however many runs it has."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evo.analysis.digest import COSTS
from evo.analysis.statistics.intervals import Array, Interval, band, bounded, per, skewed, units
from evo.analysis.study import STATUSES, Study
from evo.core.errors import InputError, did_you_mean

RATE = (0.0, 1.0)
_MOST_POINTS = 200
_ROUND_KS = (1, 2, 3, 5, 10, 20, 50, 100)


def cost_unit(study: Study) -> str:
    """The best unit of cost that is known for all runs and not nothing: usd, tokens or candidates."""
    runs = study.runs
    fit = (unit for unit in ("usd", "tokens") if runs[unit].notna().all() and runs[unit].any())
    return next(fit, "candidates")


def groups(study: Study, cost: str | None = None) -> pd.DataFrame:
    """A row for each setting: its runs by status, its rates with intervals, and its costs.

    A run that failed or is unfinished counts as unsolved, and its cost counts. The columns `cost`,
    `cost_per_solve` and `frontier` are in the unit `cost`, by default `cost_unit`. An unknown cost is NaN.
    """
    unit = _checked(cost or cost_unit(study))
    runs = study.runs
    graded = runs["task"].isin(runs["task"][runs["hidden_passed"].notna()])
    runs = runs[["label", "setting", "task", "status", "accepted", "scored", *COSTS]].assign(
        visible=runs["solved"] & (runs["status"] == "finished"), graded=graded
    )
    frame = pd.DataFrame([_group(label, rows, unit) for label, rows in by_label(runs)])
    return frame.assign(frontier=_frontier(frame))


def by_label(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of each setting, in the study's order."""
    return ((str(label), rows) for label, rows in runs.groupby("label", sort=False))


def _group(label: str, runs: pd.DataFrame, unit: str) -> dict[str, Any]:
    tasks, accepted, visible = (runs[name].to_numpy() for name in ("task", "accepted", "visible"))
    graded, statuses = runs["graded"].to_numpy(), runs["status"].tolist()

    def rate(values: np.ndarray, among: Any = slice(None)) -> Iterable[float]:
        return map(float, band(values[among], tasks[among], RATE)) if tasks[among].size else [np.nan] * 3

    row = {"label": label, "setting": runs["setting"].iloc[0], "runs": len(runs), "tasks": len(set(tasks))}
    row |= {status.replace(" ", "_"): statuses.count(status) for status in STATUSES}
    row |= {"accepted": int(accepted.sum()), "graded_tasks": len(set(tasks[graded]))}
    row |= zip(("solve_rate", "low", "high"), rate(accepted), strict=True)
    rates = {
        "finished": rate(accepted, np.equal(statuses, "finished")),
        "unscored": rate(accepted, ~runs["scored"].to_numpy()),
        "visible": rate(visible),
        "graded_visible": rate(visible, graded),
        "hidden": rate(accepted, graded),
        "gap": rate(visible & ~accepted, graded),
    }
    for name, interval in rates.items():
        row |= zip((f"{name}_rate", f"{name}_low", f"{name}_high"), interval, strict=True)
    spent = skewed(units(runs[list(COSTS)], tasks))
    return row | _costs(spent, band(accepted, tasks, RATE), COSTS.index(unit))


def _costs(spent: Interval, rate: Interval, unit: int) -> dict[str, float]:
    each_solve = per(spent, rate)
    # Costs that all agree show nothing of their spread, so they get no interval.
    varies = not np.isclose(spent.low[unit], spent.mean[unit], rtol=1e-9, atol=0)
    return {
        **dict(zip(COSTS, spent.mean, strict=True)),
        **{f"{name}_per_solve": mean for name, mean in zip(COSTS, each_solve.mean, strict=True)},
        "cost": spent.mean[unit],
        "cost_low": spent.low[unit] if varies else np.nan,
        "cost_high": spent.high[unit] if varies else np.nan,
        "cost_per_solve": each_solve.mean[unit],
        "cost_per_solve_low": each_solve.low[unit],
        "cost_per_solve_high": each_solve.high[unit],
    }


def _frontier(frame: pd.DataFrame) -> pd.Series:
    """The settings that no other matches on both cost and solve rate while beating it on one."""
    known = frame["cost"].notna() & (frame["finished"] > 0)
    cost, rate = (frame[name].where(known).to_numpy().round(12) for name in ("cost", "solve_rate"))
    matched = (cost <= cost[:, None]) & (rate >= rate[:, None])
    return known & ~pd.DataFrame(matched & ~matched.T).any(axis=1)


def pass_at_k(study: Study) -> pd.DataFrame:
    """The unbiased estimate of the chance that any of k runs is accepted: label, k, rate, low, high.

    A setting has each round k up to the number of runs on its least-run task.
    """
    rows = []
    for label, runs in by_label(study.runs[["label", "task", "accepted"]]):
        count, accepted = runs.groupby("task")["accepted"].agg(["size", "sum"]).to_numpy().T
        for k in sorted({k for k in _ROUND_KS if k < count.min()} | {int(count.min())}):
            rates = any_of_k(accepted, count, k)
            # With one task the runs are the units, and pass@k rises with the rate of a single run.
            alone = (1 - (1 - limit) ** k for limit in band(runs["accepted"], runs["task"], RATE)[1:])
            low, high = bounded(rates)[1:] if len(rates) > 1 else alone
            mean = rates.mean()
            rows.append((label, k, mean, min(float(low), mean), max(float(high), mean)))
    return pd.DataFrame(rows, columns=["label", "k", "rate", "low", "high"])


def any_of_k(accepted: ArrayLike, runs: ArrayLike, k: int) -> Array:
    """Of all ways to pick k of a task's runs, the share that hold an accepted one."""
    total: Array = np.asarray(runs, dtype=float)
    failed: Array = total - np.asarray(accepted, dtype=float)
    # As a product of ratios, since the binomial coefficients of a thousand runs overflow.
    ratios: Array = np.array([np.maximum(failed - i, 0) / (total - i) for i in range(k)])
    shares: Array = np.asarray(1 - ratios.prod(axis=0))
    return shares


def solve_curve(study: Study, x: str = "usd", at: list[float] | None = None) -> pd.DataFrame:
    """The share of runs that had their solution within each cost `x`, as steps: label, x, rate, low, high.

    The costs are those `at` which it is asked for; else from 0 to the setting's dearest run. A setting whose
    cost is unknown has no rows.
    """
    needed = study.runs[f"{_checked(x)}_to_solve"].where(study.runs["accepted"], np.inf)
    rows: list[tuple[Any, ...]] = []
    for label, runs in by_label(study.runs[["label", "task", x]].assign(needed=needed)):
        if runs[x].notna().all():
            costs = runs["needed"].to_numpy()
            grid = _steps(costs[np.isfinite(costs)], runs[x].max()) if at is None else np.array(at)
            rates = band(costs[:, None] <= grid, runs["task"], RATE)
            rows += [(label, *point) for point in zip(grid, *rates, strict=True)]
    return pd.DataFrame(rows, columns=["label", "x", "rate", "low", "high"])


def _steps(costs: np.ndarray, end: float) -> np.ndarray:
    steps = np.unique([0, *costs, end])
    kept = np.linspace(0, len(steps) - 1, min(len(steps), _MOST_POINTS)).round().astype(int)
    chosen: Array = steps[kept]
    return chosen


def _checked(unit: str) -> str:
    if unit not in COSTS:
        raise InputError(f"'{unit}' is not a unit of cost. {did_you_mean(unit, COSTS)}")
    return unit

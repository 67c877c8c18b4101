"""Where a setting's effort went, and what came of it. These are sums over its runs."""

import numpy as np
import pandas as pd

from evo.analysis.digest import OUTCOMES
from evo.analysis.statistics.intervals import student
from evo.analysis.study import Study

_COUNTED = ["proposed", *OUTCOMES, "gained"]
_TALLIED = [*_COUNTED, "tokens", "usd"]


def by_operator(study: Study) -> pd.DataFrame:
    """For each setting and operator: its proposals by outcome, those that beat their parent, and the cost."""
    return _with_yield(_sums(study, study.tallies, ["operator"], _TALLIED))


def by_model(study: Study) -> pd.DataFrame:
    """As `by_operator`, for each model in each role: its tier, or a purpose such as `review`."""
    proposing = study.tallies.dropna(subset="model").rename(columns={"tier": "role"})
    others = study.calls[study.calls["purpose"] != "propose"].rename(columns={"purpose": "role"})
    others = others.assign(**dict.fromkeys(_COUNTED, 0))
    rows = pd.concat([proposing, others], ignore_index=True)
    return _with_yield(_sums(study, rows, ["model", "role"], _TALLIED))


def by_stage(study: Study) -> pd.DataFrame:
    """For each setting and stage, in order: the proposals that reached it, those it stopped, and its time."""
    frame = _sums(study, study.stages, ["stage"], ["reached", "stopped", "seconds"], sort=False)
    return frame.assign(stopped_share=frame["stopped"] / frame["reached"].replace(0, np.nan))


def scores(study: Study) -> pd.DataFrame:
    """For each scored task and setting: the scores of its accepted runs, with Student's interval."""
    rows = []
    for (task, label), runs in study.runs[study.runs["scored"]].groupby(["task", "label"], sort=False):
        found = runs["score"][runs["accepted"]].dropna()
        mean, low, high = map(float, student(found.to_numpy())) if found.nunique() > 1 else _no_spread(found)
        start = runs["start_score"].mean()
        rows.append((task, label, len(runs), len(found), start, mean, low, high, found.min(), found.max()))
    columns = ["task", "label", "runs", "accepted", "start", "mean", "low", "high", "worst", "best"]
    return pd.DataFrame(rows, columns=columns).sort_values("task", kind="stable", ignore_index=True)


def _no_spread(found: pd.Series) -> tuple[float, float, float]:
    return found.mean(), np.nan, np.nan


def _sums(
    study: Study, rows: pd.DataFrame, by: list[str], columns: list[str], sort: bool = True
) -> pd.DataFrame:
    """A sum is unknown if any part of it is."""
    labels = study.runs.set_index("run")["label"]
    keys = [rows["run"].map(labels).astype(pd.CategoricalDtype(labels.unique())).rename("label")]
    keys += [rows[name] for name in by]
    numbers = rows[columns].infer_objects()
    sums = numbers.groupby(keys, sort=sort, observed=True).sum()
    unknown = numbers.isna().groupby(keys, sort=sort, observed=True).any()
    return sums.mask(unknown).reset_index().astype({"label": str})


def _with_yield(frame: pd.DataFrame) -> pd.DataFrame:
    proposed, gained = (frame[name].replace(0, np.nan) for name in ("proposed", "gained"))
    return frame.assign(gained_share=frame["gained"] / proposed, usd_per_gain=frame["usd"] / gained)

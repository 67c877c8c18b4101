"""Plots of a study. Each takes a matplotlib `ax`, or makes one, and returns it."""

import itertools
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from evo.analysis.study import Study
from evo.core.errors import InputError, did_you_mean

_LABELS = {
    "generation": "Generation",
    "candidates": "Candidates",
    "tokens": "Tokens",
    "usd": "Dollars",
    "seconds": "Seconds",
    "fitness": "Best fitness (share of tests passed)",
    "score": "Best score",
    "coverage": "Coverage",
    "qd_score": "QD score",
}
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""
_MOST_TICKS = 24


def fitness(study: Study, x: str = "generation", *, y: str | None = None, ax: Axes | None = None) -> Axes:
    """The best so far against `x`: generation, candidates, tokens, usd or seconds. One line for each run.

    `y` is the score for a task that has one, else the fitness; any column of `study.generations` will do.
    """
    scored = study.generations["score"].notna().any()
    return _curves(study, x, y or ("score" if scored else "fitness"), ax, drawstyle="steps-post")


def cost(study: Study, x: str = "generation", *, y: str | None = None, ax: Axes | None = None) -> Axes:
    """What was spent so far: dollars; for free or unpriced models, tokens; with no model, seconds."""
    spent = (unit for unit in ("usd", "tokens") if (study.generations[unit] > 0).any())
    ax = _curves(study, x, y or next(spent, "seconds"), ax, drawstyle="default")
    ax.set_ylim(bottom=0)
    return ax


def archive(study: Study, *, ax: Axes | None = None) -> Axes:
    """The best fitness (or score) in each cell that any island of any run of `study` has filled.

    The first measure runs along x and the others along y. Rows and columns with no elite are left out.
    """
    ax = _axes(ax)
    value = "score" if study.elites["score"].notna().any() else "fitness"
    best: dict[tuple[Any, Any], float] = {}
    names: list[str] = []
    for cell, each in zip(study.elites["cell"], study.elites[value], strict=True):
        names = list(cell)
        first, *others = map(tuple, cell.values())
        best[first, tuple(others)] = np.fmax(best.get((first, tuple(others)), np.nan), each)
    columns = sorted({first for first, _ in best}, key=lambda first: (first[1].count("●"), first))
    rows = sorted({others for _, others in best})
    grid = np.array([[best.get((column, row), np.nan) for column in columns] for row in rows], ndmin=2)
    mesh = ax.pcolormesh(grid, cmap="viridis", edgecolors="white", linewidth=1)
    ax.figure.colorbar(mesh, ax=ax, label=_LABELS[value].removeprefix("Best ").capitalize())
    ax.set_xticks(*_ticks([label for _, label in columns]), rotation=90)
    ax.set_yticks(*_ticks([", ".join(label for _, label in row) for row in rows]))
    titles = [
        {"tests": "tests mended (● a group with a new pass)", "size": "lines changed"}.get(n, n)
        for n in names
    ]
    ax.set(xlabel="".join(titles[:1]).capitalize(), ylabel=", ".join(titles[1:]).capitalize())
    return ax


def _ticks(labels: list[str]) -> tuple[list[float], list[str]]:
    stride = len(labels) // _MOST_TICKS + 1
    return [position + 0.5 for position in range(0, len(labels), stride)], labels[::stride]


def _curves(study: Study, x: str, y: str, ax: Axes | None, drawstyle: str) -> Axes:
    frame = study.generations
    for name in (x, y):
        if name not in frame:
            raise InputError(
                f"There is no column '{name}' to plot. {did_you_mean(name, frame.columns.drop('run'))}"
            )
    ax = _axes(ax)
    labels = _labels(study)
    colours = dict(zip(dict.fromkeys(labels.values()), itertools.cycle(_COLOURS)))
    for run, rows in frame.groupby("run", sort=False):
        label = labels[str(run)]
        style: dict[str, Any] = {"color": colours[label], "marker": "o", "markersize": 4, "markevery": [-1]}
        ax.plot(rows[x], rows[y], drawstyle=drawstyle, label=label, alpha=0.85, **style)
    ax.set(xlabel=_LABELS.get(x, x), ylabel=_LABELS.get(y, y))
    if x in ("generation", "candidates"):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.grid(alpha=0.25)
    lines = {str(line.get_label()): line for line in ax.get_lines()}
    ax.legend(lines.values(), lines, frameon=False, fontsize="small")
    return ax


def _labels(study: Study) -> dict[str, str]:
    """Each run's setting: its models, and what else tells it from the other runs, bar the seed."""
    runs = study.runs
    names = [key for key in ("task", "strategy") if runs[key].nunique() > 1]
    keys = [key for key in runs.columns if key == "window" or ("." in key and not key.startswith("task."))]
    labels = {}
    # Keys are compared only within a strategy and its models, or each would list all that the others lack.
    for _, alike in runs.groupby(["strategy", "models"]):
        varied = [key for key in keys if alike[key].nunique() > 1]
        for row in alike.to_dict("records"):
            parts = [
                *(row[name] for name in names),
                *(_setting(key, row[key]) for key in varied),
                row["models"],
            ]
            labels[row["run"]] = textwrap.fill(", ".join(parts), 60).replace("$", r"\$")
    return labels


def _setting(key: str, value: object) -> str:
    if key.endswith("._target_"):
        return f"{key.removesuffix('._target_')}={str(value).rpartition('.')[2].lower()}"
    return f"{key.removeprefix('strategy.')}={f'{value:g}' if isinstance(value, float) else value}"


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax

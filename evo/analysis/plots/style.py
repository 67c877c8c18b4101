"""What all plots have in common: how a setting looks, and the words for columns and for runs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FormatStrFormatter, Formatter, MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from evo.analysis.plots.canvas import Key
from evo.analysis.result import count
from evo.analysis.study import Study
from evo.core.errors import InputError

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#000000", "#56B4E9", "#D55E00")
"""Okabe and Ito's palette for colour-blind readers, less its yellow, which is faint on white."""
MARKERS = "os^DvPX<>*hp"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (2, 1)))
"""The three lengths share no factor, so a look comes back only after 420 settings."""

_COUNTED = ("generation", "candidates", "model_calls", "tokens", "cells", "tests_passed")
_NAMES = {
    "generation": "Generation",
    "candidates": "Candidates",
    "model_calls": "Model calls",
    "tokens": "Tokens",
    "usd": "Dollars",
    "seconds": "Seconds",
    "fitness": "Fitness",
    "mended": "Share of failing tests mended",
    "score": "Score",
    "coverage": "Coverage",
    "qd_score": "QD score",
}


@dataclass(frozen=True)
class Setting:
    """The runs that have one label, and how they are drawn."""

    label: str
    name: str
    number: int
    runs: pd.DataFrame

    @property
    def look(self) -> dict[str, Any]:
        """Its keywords for `Axes.plot`."""
        return look(self.number) | {"label": self.name}

    def line(self, ax: Axes, x: ArrayLike, y: ArrayLike, *, steps: bool, marks: int = 3) -> Line2D:
        """Draw its line with `marks` markers. They are staggered, so that lines which coincide still show."""
        shares = [*(np.arange(marks - 1) + 0.3 + self.number * 0.382 % 0.7) / marks, 1]
        marked = [round(share * (np.size(x) - 1)) for share in shares]
        drawstyle = "steps-post" if steps else "default"
        return ax.plot(x, y, drawstyle=drawstyle, markevery=marked, **self.look)[0]

    def shade(self, ax: Axes, x: Any, low: Any, high: Any, *, steps: bool, among: int) -> None:
        """Draw its band, the fainter the more settings it is `among`. An edge tells it from the others."""
        face, edge = (self.look["color"], min(0.15, 0.24 / among)), (self.look["color"], min(0.4, 3 / among))
        ax.fill_between(x, low, high, step="post" if steps else None, facecolor=face, edgecolor=edge, lw=0.3)

    def absent(self, why: str) -> tuple[Line2D, str]:
        """Its entry in the legend of a plot that cannot show it."""
        return Line2D([], [], linestyle=""), f"{self.name} ({why})"


def look(number: int) -> dict[str, Any]:
    """A colour, a dash and a marker. The last two tell lines apart in greyscale."""
    return {
        "color": COLOURS[number % len(COLOURS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "marker": MARKERS[number % len(MARKERS)],
        "linewidth": 1.2,
        "markersize": 5,
        "markeredgecolor": "white",
        "markeredgewidth": 0.4,
    }


def dot(number: int, *, hollow: bool = False) -> dict[str, Any]:
    """The same look for a point."""
    line = look(number)
    rim = {"markerfacecolor": "white", "markeredgecolor": line["color"], "markeredgewidth": 0.9}
    return line | {"linestyle": "", "markersize": 5.5, "zorder": 3} | (rim if hollow else {})


def settings(study: Study) -> list[Setting]:
    """The study's settings, in its order."""
    return [
        Setting(str(label), runs["setting"].iloc[0], study.labels.index(label), runs)
        for label, runs in study.runs.groupby("label", sort=False)
    ]


def of_several(key: Key) -> Key:
    """A single setting needs no legend, as the title names it."""
    return key if len(key) > 1 else ()


def title(study: Study, note: str = "", *, shown: int | None = None, pooled: bool = False) -> list[str]:
    """The tasks and runs, of which the plot has `shown` so many, and the models unless a legend has them."""
    runs = study.runs
    tasks = runs["task"].unique()
    extent = f"seed {runs['seed'].iloc[0]}" if len(runs) == 1 else count(len(runs), "run")
    if shown is not None and shown < len(runs):
        extent = f"{shown:,} of {extent}"
    what = ", ".join(filter(None, [tasks[0] if len(tasks) == 1 else count(len(tasks), "task"), extent, note]))
    if runs["label"].nunique() == 1:
        return [what, runs["label"].iloc[0]]
    return [what, *runs["models"].unique()] if pooled or runs["models"].nunique() == 1 else [what]


def name_of(column: str) -> str:
    """A column's name on an axis."""
    return _NAMES.get(column, column)


def ticks_for(axis: Axis, column: str) -> None:
    """Few and short ticks, which are whole numbers for what is counted."""
    counted = column in _COUNTED
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=counted, min_n_ticks=2 - counted))
    if counted:
        axis.set_major_formatter(numbers(column))


def numbers(column: str) -> Formatter:
    """Writes 20k for a count and 0.001 for the rest, with no exponent."""
    return EngFormatter(sep="") if column in _COUNTED else FormatStrFormatter("%g")


def percent(ax: Axes) -> None:
    """Make the y axis a share."""
    ax.set_ylim(-0.03, 1.03)
    ax.set_yticks(np.linspace(0, 1, 5))
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def require(study: Study, present: object, what: str) -> None:
    """Refuse a plot that has nothing to show, with the runs' first error if they have one."""
    if not present:
        errors = study.runs["error"].dropna()
        cause = f" A run failed with: {errors.iloc[0]}" if len(errors) else ""
        raise InputError(f"There is nothing to plot: no run has {what}.{cause}")


def one_task(study: Study, what: str) -> None:
    """Refuse to mix `what` across tasks."""
    if len(tasks := study.runs["task"].unique()) > 1:
        raise InputError(
            f"The {what} of {len(tasks)} tasks cannot be compared. Choose one: study.only(task={tasks[0]!r})."
        )

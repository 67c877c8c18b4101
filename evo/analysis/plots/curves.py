"""Fitness and cost over the course of the runs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from evo.analysis.plots import canvas, style
from evo.analysis.statistics import COSTS, cost_unit
from evo.analysis.statistics.intervals import over_seeds
from evo.analysis.statistics.progress import aligned
from evo.analysis.study import Study
from evo.core.errors import InputError, did_you_mean

_MOST_VECTOR_RUNS = 50


def fitness(
    study: Study,
    x: str = "generation",
    *,
    y: str | None = None,
    runs: bool = False,
    bands: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The best so far against `x`: generation, candidates, tokens, usd or seconds.

    Each setting has a line for its mean, with a band of one standard error over seeds. `runs=True` draws each
    run too. `y` is the score if all tasks have one, else the fitness; any column of `study.generations` will
    do, and `mended` puts tasks that start at different fitness on one scale.
    """
    scored = study.runs["scored"].all() and study.generations["score"].notna().any()
    return _Curves(x, y or ("score" if scored else "fitness"), runs, bands).draw(study, ax)


def cost(
    study: Study,
    x: str = "generation",
    *,
    y: str | None = None,
    runs: bool = False,
    bands: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """What a run has spent so far, drawn as in `fitness`.

    `y` is usd; for free or unpriced models, tokens; with no model, seconds.
    """
    unit = cost_unit(study)
    ax = _Curves(x, y or ("seconds" if unit == "candidates" else unit), runs, bands).draw(study, ax)
    ax.set_ylim(bottom=0)
    return ax


@dataclass(frozen=True)
class _Curves:
    x: str
    y: str
    runs: bool
    bands: bool

    def draw(self, study: Study, ax: Axes | None) -> Axes:
        self._check(study)
        frame, settings = study.generations, style.settings(study)
        if self.y == "mended":  # A run whose start passes every test has nothing to mend.
            frame = frame.dropna(subset="mended")
        rows = dict(list(frame.groupby(frame["run"].map(study.runs.set_index("run")["label"]))))
        costs = [column for column in (self.x, self.y) if column in COSTS]
        unknown = {label for label, each in rows.items() if each[costs].isna().any(axis=None)}
        known = {label: each.dropna(subset=self.x) for label, each in rows.items() if label not in unknown}
        drawn = {label: each for label, each in known.items() if each[self.y].notna().any()}
        style.require(study, drawn, f"a record of {self.y} against {self.x}")
        ax = canvas.axes(ax)
        shaded = len(ax.collections)
        key = [
            (self._setting(ax, each, drawn[each.label], len(drawn)), each.name)
            if each.label in drawn
            else each.absent("cost unknown" if each.label in unknown else "no data")
            for each in settings
        ]
        style.ticks_for(ax.xaxis, self.x)
        style.ticks_for(ax.yaxis, self.y)
        sizes = [each["run"].nunique() for each in drawn.values()]
        note = "±1 standard error over seeds" if len(ax.collections) > shaded else ""
        title = style.title(study, note, shown=sum(sizes))
        y = f"Best {self.y}" if self.y in ("fitness", "score") else style.name_of(self.y)
        y += " per run" if self.y in COSTS and max(sizes) > 1 else ""
        return canvas.letter(ax, title, style.name_of(self.x), y, style.of_several(key))

    def _check(self, study: Study) -> None:
        style.require(study, len(study.generations), "begun its search")
        columns = study.generations.select_dtypes("number").columns
        for name in (self.x, self.y):
            if name not in columns:
                raise InputError(f"There is no column '{name}' to plot. {did_you_mean(name, columns)}")
        if {"score", "qd_score"} & {self.x, self.y} and study.runs["scored"].any():
            style.one_task(study, "scores")

    def _setting(self, ax: Axes, setting: style.Setting, rows: pd.DataFrame, among: int) -> Artist:
        steps = self.y not in COSTS
        if rows["run"].nunique() == 1:
            return setting.line(ax, rows[self.x], rows[self.y], steps=steps, marks=1 if among == 1 else 3)
        grid, values = aligned(rows, self.x, self.y)
        tasks = setting.runs.set_index("run")["task"][values.index]
        mean, error = over_seeds(values, tasks)
        if self.bands and np.isfinite(error).any():
            setting.shade(ax, grid, mean - error, mean + error, steps=steps, among=among)
        # While a run has no score there is no mean, and the others would not show at all.
        if self.runs or np.isnan(mean[-1]):
            _each_run(ax, rows, self.x, self.y, setting.look["color"], steps)
        return setting.line(ax, grid, mean, steps=steps)


def _each_run(ax: Axes, rows: pd.DataFrame, x: str, y: str, colour: str, steps: bool) -> None:
    """One line with a gap between runs, since an artist for each of thousands would take seconds."""
    starts = np.flatnonzero(~rows["run"].duplicated())
    ax.plot(
        *np.insert(rows[[x, y]].to_numpy(float), starts[1:], np.nan, axis=0).T,
        drawstyle="steps-post" if steps else "default",
        color=colour,
        linewidth=0.5,
        alpha=0.6,
        zorder=1.5,
        rasterized=len(starts) > _MOST_VECTOR_RUNS,
    )

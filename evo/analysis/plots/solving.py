"""How often the settings solve their tasks, and at what cost."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from evo.analysis.plots import canvas, style
from evo.analysis.statistics import cost_unit, groups, solve_curve
from evo.analysis.study import Study

_LOGARITHMIC_FROM = 30
"""The ratio of the dearest setting to the cheapest at which a linear axis would heap the cheap ones up."""


def solve_rate(study: Study, x: str | None = None, *, bands: bool = True, ax: Axes | None = None) -> Axes:
    """The share of runs that had solved their task within a budget of `x`, with 95% bands over tasks.

    `x` is usd, tokens, model_calls, seconds or candidates; by default usd, for free or unpriced models
    tokens, and with no model candidates. A run that failed, or that hidden tests refute, counts as unsolved.
    """
    x, bands = _unit(study, x), bands and not study.runs["label"].is_unique
    curves = dict(list(solve_curve(study, x).groupby("label")))
    style.require(study, curves, f"a known cost in {x}")
    ax = canvas.axes(ax)
    key = []
    for setting in style.settings(study):
        if (curve := curves.get(setting.label)) is None:
            key.append(setting.absent("cost unknown"))
            continue
        if bands:
            setting.shade(ax, curve["x"], curve["low"], curve["high"], steps=True, among=len(curves))
        key.append((setting.line(ax, curve["x"], curve["rate"], steps=True), setting.name))
    _cost_axis(ax, x, pd.Series([curve["x"].max() for curve in curves.values()]), margin=20)
    style.percent(ax)
    title = style.title(study, "95% bands" if bands else "")
    return canvas.letter(ax, title, f"{style.name_of(x)} per run", "Solve rate", style.of_several(key))


def frontier(study: Study, x: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Each setting's solve rate against its mean cost, with 95% intervals. `x` is as in `solve_rate`.

    A line joins the Pareto front. A setting is hollow if another solves as much for no more.
    """
    x = _unit(study, x)
    known = groups(study, x).set_index("label").dropna(subset="cost")
    style.require(study, len(known), f"a known cost in {x}")
    ax = canvas.axes(ax)
    front = known[known["frontier"]].sort_values("cost")
    (line,) = ax.plot(front["cost"], front["solve_rate"], drawstyle="steps-post", color="0.75", linewidth=2.5)
    key = []
    for setting in style.settings(study):
        if setting.label not in known.index:
            key.append(setting.absent("cost unknown"))
            continue
        row, colour = known.loc[setting.label].to_dict(), setting.look["color"]
        cost, rate = row["cost"], row["solve_rate"]
        across = [row["cost_low"], row["cost_high"], np.nan, cost, cost]
        ax.plot(across, [rate, rate, np.nan, row["low"], row["high"]], color=colour, linewidth=0.7, alpha=0.5)
        dot = style.dot(setting.number, hollow=not row["frontier"])
        key.append((ax.plot(cost, rate, label=setting.name, **dot)[0], setting.name))
    _cost_axis(ax, x, known["cost"], margin=2)
    style.percent(ax)
    entries = [*style.of_several(key), *([(line, "Pareto front")] if len(front) > 1 else [])]
    label = f"Mean {style.name_of(x).lower()} per run"
    return canvas.letter(ax, style.title(study, "95% intervals"), label, "Solve rate", entries)


def _unit(study: Study, x: str | None) -> str:
    style.require(study, len(study.generations), "begun its search")
    return x or cost_unit(study)


def _cost_axis(ax: Axes, unit: str, costs: "pd.Series[float]", margin: float) -> None:
    """From zero; or if the settings' `costs` are far apart, logarithmic from a `margin` below the least."""
    style.ticks_for(ax.xaxis, unit)
    if 0 < costs.min() * _LOGARITHMIC_FROM <= costs.max():
        ax.set(xscale="log", xlim=(costs.min() / margin, costs.max() * 2))
        ax.xaxis.set(major_formatter=style.numbers(unit), minor_formatter=NullFormatter())
    else:
        right = ax.get_xlim()[1] if costs.any() else 1
        ax.set_xlim(-0.03 * right, right)

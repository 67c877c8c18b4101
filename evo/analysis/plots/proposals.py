"""Who made the proposals, and how far they got."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import PercentFormatter

from evo.analysis.plots import canvas, style
from evo.analysis.study import Study
from evo.core.errors import InputError, did_you_mean

_PASSED = {"apply": "applied", "repeat": "new", "tests": "tested"}
_MOST_BINS = 20
_LEAST_IN_A_BIN = 8
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx")


def funnel(study: Study, *, ax: Axes | None = None) -> Axes:
    """How many proposals applied, were new, got past each stage, beat their parent and passed all tests.

    The bars count all runs together. With several settings, a marker gives each one's own share.
    """
    style.require(study, len(study.tallies), "made a proposal")
    left = _left(study)
    total, rows = left.sum(), np.arange(left.shape[1])
    ax = canvas.axes(ax, grid=False)
    bars = ax.barh(rows, total / total.iloc[0], height=0.75, color="0.87" if len(left) > 1 else "#56B4E9")
    key: list[tuple[Artist, str]] = []
    if len(settings := style.settings(study)) > 1:
        for setting, offset in zip(settings, np.linspace(-0.22, 0.22, len(settings)), strict=True):
            if setting.label not in left.index:
                key.append(setting.absent("no data"))
                continue
            own = left.loc[setting.label].to_numpy()
            (dots,) = ax.plot(own / own[0], rows + offset, label=setting.name, **style.dot(setting.number))
            key.append((dots, setting.name))
        key.append((bars[0], "all together"))
    for row, number in enumerate(total):
        ax.text(1.04, row, f"{number:,}", fontsize=canvas.small(ax), va="center_baseline")
    ax.set_yticks(rows, [canvas.shortened(name, 22) for name in left.columns], **canvas.PLAIN)
    ax.set(xlim=(0, 1.03), ylim=(len(rows) - 0.5, -0.5), xticks=np.linspace(0, 1, 5))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.tick_params(axis="y", length=0)
    title = style.title(study, shown=study.tallies["run"].nunique())
    return canvas.letter(ax, title, "Share of proposals", "", key)


def shares(study: Study, of: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The router's choices over the generations. Proposals that need no model are left out.

    For one setting it stacks the share of each tier and model. For several it draws a line for each: the
    share `of` one tier or model, by default the strong tier.
    """
    routed = study.tallies.dropna(subset="tier")
    style.require(study, len(routed), "sent a proposal to a model")
    settings = style.settings(study)
    names = {"fast", "strong", *routed["model"].unique()}
    if of is not None and of not in names:
        raise InputError(f"There is no tier or model '{of}'. {did_you_mean(of, names)}")
    ax = canvas.axes(ax)
    if of is None and len(settings) == 1:
        key, y = _stacked(ax, routed), "Share of proposals"
    else:
        of = of or "strong"
        key, y = style.of_several(_compared(ax, settings, routed, of)), f"Share of proposals: {of}"
    style.ticks_for(ax.xaxis, "generation")
    style.percent(ax)
    return canvas.letter(ax, style.title(study, shown=routed["run"].nunique()), "Generation", y, key)


def _left(study: Study) -> pd.DataFrame:
    """A row for each setting: its proposals that are left after each step. One that it lacks stops none."""
    labels = study.runs.set_index("run")["label"]
    stages, tallies = study.stages, study.tallies
    stopped = (
        stages["stopped"].groupby([stages["run"].map(labels), stages["stage"]]).sum().unstack(fill_value=0)
    )
    # The longest cascade gives the order, since an ablation lacks some of its stages.
    lengths = stages.groupby("run")["stage"].transform("size")
    order = stages.loc[lengths.sort_values(ascending=False, kind="stable").index, "stage"].unique()
    order = [stage for stage in order if stage != "score" or study.runs["scored"].any()]
    sums = tallies[["proposed", "gained"]].groupby(tallies["run"].map(labels)).sum()
    left = stopped.loc[sums.index, order].cumsum(axis=1).rsub(sums["proposed"], axis=0)
    left = left.rename(columns=lambda stage: _PASSED.get(stage, f"past {stage}"))
    passing = study.runs.groupby("label")["passing"].sum()[sums.index].astype(int).rename("pass all tests")
    # Where a score decides, many pass all the tests and gain nothing.
    last = sorted([sums["gained"], passing], key=lambda counts: -counts.sum())
    return pd.concat([sums["proposed"], left, *last], axis=1)


def _binned(routed: pd.DataFrame, by: "pd.Series[str] | pd.Series[bool]") -> pd.DataFrame:
    """The share of each value of `by`, at the generation where each bin starts, and where the last ends."""
    last, proposed = routed["generation"].max(), routed["proposed"]
    bins = int(np.clip(proposed.sum() // _LEAST_IN_A_BIN, 1, _MOST_BINS))
    width = -(-last // bins)
    counts = proposed.groupby([(routed["generation"] - 1) // width * width, by]).sum().unstack(fill_value=0)
    counts.loc[last] = counts.iloc[-1]
    return counts.div(counts.sum(axis=1), axis=0)


def _stacked(ax: Axes, routed: pd.DataFrame) -> canvas.Key:
    arms = routed["tier"] if routed["model"].nunique() == 1 else routed["tier"] + ": " + routed["model"]
    share = _binned(routed, arms)
    layers = ax.stackplot(share.index, share.T, step="post", labels=share.columns, linewidth=0)
    for number, layer in enumerate(layers):
        colour = np.array(to_rgb(style.look(number)["color"]))
        layer.set(facecolor=0.45 * colour + 0.55, edgecolor=colour, hatch=_HATCHES[number % len(_HATCHES)])
    ax.margins(x=0)
    return list(zip(layers, share.columns, strict=True))


def _compared(ax: Axes, settings: list[style.Setting], routed: pd.DataFrame, of: str) -> canvas.Key:
    key = []
    for setting in settings:
        if (own := routed[routed["run"].isin(setting.runs["run"])]).empty:
            key.append(setting.absent("no data"))
            continue
        share = _binned(own, (own["tier"] == of) | (own["model"] == of)).reindex(columns=[True], fill_value=0)
        key.append((setting.line(ax, share.index, share[True], steps=True), setting.name))
    return key

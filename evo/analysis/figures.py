"""The figures of a report: which ones a study gets, and their files."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes

from evo.analysis import plots
from evo.analysis.digest import COSTS, UNITS
from evo.analysis.document import Picture
from evo.analysis.study import Study
from evo.core.errors import InputError

VECTOR_KINDS = ("pdf", "svg")


@dataclass(frozen=True)
class Figure:
    """A plot, with the name of its files."""

    name: str
    caption: str
    plot: Callable[..., Axes]


_FITNESS = Figure("fitness", "The best candidate so far.", plots.fitness)
_COST = Figure("cost", "What a run has spent so far.", plots.cost)
_FUNNEL = Figure("funnel", "How far the proposals got.", plots.funnel)
_SHARES = Figure("shares", "Where the router sent the proposals.", plots.shares)
AT_THE_END_OF_A_RUN = (_FITNESS, _COST, Figure("archive", "The best elite of each cell.", plots.archive))
OF_A_RUN = (*AT_THE_END_OF_A_RUN, Figure("lineage", "The winner's descent.", plots.lineage), _FUNNEL, _SHARES)


def of_results(study: Study, unit: str) -> Iterator[Figure]:
    """The frontier, and the solve rate against each cost that the runs have: `unit` first."""
    if study.runs["label"].nunique() > 1:
        caption = (
            f"Solve rate against mean {UNITS[unit]} per run, with 95% intervals. The line is the frontier."
        )
        yield Figure("frontier", caption, partial(plots.frontier, x=unit))
    for cost in dict.fromkeys([unit, *COSTS]):
        if cost == unit or (cost != "candidates" and study.runs[cost].any()):
            caption = f"The share of runs that had their solution within a budget of {UNITS[cost]}."
            yield Figure(f"solve-rate-{cost.replace('_', '-')}", caption, partial(plots.solve_rate, x=cost))


def of_search(study: Study) -> list[Figure]:
    """Against candidates, since generations differ in size. `mended` is a scale that tasks share."""
    y = "mended" if study.runs["task"].nunique() > 1 else None
    return [
        replace(_FITNESS, plot=partial(plots.fitness, x="candidates", y=y)),
        replace(_COST, plot=partial(plots.cost, x="candidates")),
        _FUNNEL,
        _SHARES,
    ]


def draw(
    study: Study, figures: Iterable[Figure], root: Path, folder: str = "", kinds: Collection[str] = ()
) -> list[Picture]:
    """Save each figure that has something to show in `folder` of `root`, as PNG and as `kinds`.

    A PDF or SVG file that is there already follows its PNG, or it would show older runs than the report does.
    """
    pictures = []
    for figure in figures:
        png = root / folder / f"{figure.name}.png"
        try:
            ax = figure.plot(study, ax=plots.blank())
        except InputError:
            for kind in ("png", *VECTOR_KINDS):
                png.with_suffix(f".{kind}").unlink(missing_ok=True)
            continue
        plots.save(ax, png)
        for kind in VECTOR_KINDS:
            if kind in kinds or png.with_suffix(f".{kind}").exists():
                plots.save(ax, png.with_suffix(f".{kind}"))
        pictures.append(Picture(png.relative_to(root).as_posix(), figure.caption, png.read_bytes()))
    return pictures

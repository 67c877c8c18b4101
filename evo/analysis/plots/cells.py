"""The archive's map."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evo.analysis.plots import canvas, style
from evo.analysis.study import Study
from evo.core.errors import InputError

_MEASURES = {"tests": "tests mended (●)", "size": "lines changed"}
_MOST_ROWS, _MOST_COLUMNS = 24, 9
"""Past these, only some rows or columns are named, and the cells hold no numbers."""
_ROW = 0.13

Bins = tuple[tuple[int, str], ...]


def archive(study: Study, *, ax: Axes | None = None) -> Axes:
    """The best fitness (or score) in each cell that any island of any run of one task has filled.

    The first measure runs along y and the others along x. Rows and columns with no elite are left out.
    """
    style.one_task(study, "archives")
    elites = study.elites
    style.require(study, len(elites), "an archive, which strategy=evolve keeps")
    first, *others = _measures(elites)
    value = "score" if elites["score"].notna().any() else "fitness"
    cells = [tuple(map(tuple, cell.values())) for cell in elites["cell"]]
    rows, row = _ranked([cell[:1] for cell in cells])
    columns, column = _ranked([cell[1:] for cell in cells])
    grid = np.full((len(rows), len(columns)), np.nan)
    np.fmax.at(grid, (row, column), elites[value].to_numpy())

    ax = canvas.axes(ax, grid=False)
    low, high = np.nanmin(grid), np.nanmax(grid)
    floor = low if low < high else high - 1
    border = 0.8 if max(grid.shape) <= _MOST_ROWS else 0
    mesh = ax.pcolormesh(grid, cmap="viridis", vmin=floor, vmax=high, edgecolors="white", linewidth=border)
    if len(rows) <= _MOST_ROWS and len(columns) <= _MOST_COLUMNS:
        _numbers(ax, grid, middle=(floor + high) / 2)
    key = _unscored(ax, {cell for cell in zip(row, column, strict=True) if np.isnan(grid[cell])})
    bar = ax.figure.colorbar(mesh, ax=ax, aspect=30, pad=0.03, ticks=None if low < high else [high])
    bar.set_label(f"Best {value}", fontsize=ax.xaxis.label.get_fontsize())
    bar.ax.tick_params(labelsize=canvas.small(ax), width=0.6)
    bar.ax.spines[:].set_visible(False)
    ax.set_yticks(*_ticks(rows, _MOST_ROWS), **canvas.PLAIN)
    ax.set_xticks(*_ticks(columns, _MOST_COLUMNS), **canvas.PLAIN)
    ax.set_facecolor("0.95")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    title = style.title(study, shown=elites["run"].nunique(), pooled=True)
    taller = max(min(len(rows), _MOST_ROWS) - 12, 0) * _ROW
    return canvas.letter(ax, title, _name(others), _name([first]), key, taller=taller)


def _measures(elites: pd.DataFrame) -> tuple[str, ...]:
    kinds = elites["cell"].map(tuple).unique()
    if len(kinds) > 1:
        raise InputError(
            "These runs' archives have different measures. Choose some with study.only(label=...)."
        )
    return tuple(kinds[0])


def _ranked(cells: list[Bins]) -> tuple[list[Bins], list[int]]:
    """The bins that occur, in order, and the place of each cell among them. More mended tests come later."""
    bins = sorted(set(cells), key=lambda cell: [(label.count("●"), at, label) for at, label in cell])
    places = {cell: place for place, cell in enumerate(bins)}
    return bins, [places[cell] for cell in cells]


def _numbers(ax: Axes, grid: np.ndarray, middle: float) -> None:
    """Write each value in its cell, if they all fit. Cells above the `middle` are light."""
    texts = {(row, column): f"{grid[row, column]:.4g}" for row, column in np.argwhere(~np.isnan(grid))}
    if all(0 <= value <= 1 for value in grid[~np.isnan(grid)]):
        texts = {cell: f"{grid[cell]:.2f}" for cell in texts}
    if (max(map(len, texts.values())) + 1) * grid.shape[1] <= 5 * _MOST_COLUMNS:
        for (row, column), text in texts.items():
            colour = "black" if grid[row, column] > middle else "white"
            size = canvas.small(ax) * 0.85
            ax.text(
                column + 0.5, row + 0.5, text, color=colour, fontsize=size, ha="center", va="center_baseline"
            )


def _unscored(ax: Axes, cells: set[tuple[int, int]]) -> canvas.Key:
    """Only a candidate that passes the tests has a score, but its cell must not look empty."""
    if not cells:
        return ()
    rows, columns = np.array(sorted(cells)).T + 0.5
    return [(ax.plot(columns, rows, "x", color="0.4", markersize=4, markeredgewidth=0.7)[0], "fails a test")]


def _ticks(bins: list[Bins], most: int) -> tuple[list[float], list[str]]:
    """Counted from the end, where the best are."""
    places = range(len(bins))[:: -((len(bins) - 1) // most + 1)][::-1]
    return [at + 0.5 for at in places], ["\n".join(label for _, label in bins[at]) for at in places]


def _name(measures: list[str]) -> str:
    text = " / ".join(_MEASURES.get(name, name) for name in measures)
    return text[:1].upper() + text[1:]

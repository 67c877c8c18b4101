"""Axes for one column of a paper: how they are made, lettered and saved."""

import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from evo.core.errors import InputError, did_you_mean
from evo.core.paths import expanded

Key = Sequence[tuple[Artist, str]]
"""The entries of a legend."""

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Keeps `$` and `_` from being read as TeX."""

_WIDTH, _HEIGHT = 3.4, 2.2
_FIGURE: dict[str, Any] = {"figsize": (_WIDTH, _HEIGHT), "dpi": 200, "layout": "constrained"}
_OURS = "evo"
_LETTER = 0.56
"""The width of an average letter, in font sizes."""
_HANDLE = 6
"""The letters that a legend's sample and its gaps take up."""
_MOST_ENTRIES = 24
_MOST_LINES = 3
_UNDATED: dict[str, dict[str, None]] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def blank() -> Axes:
    """Axes like those that a plot makes for itself, but unknown to pyplot, so there is nothing to close."""
    return _in_one_column(Figure(**_FIGURE))


def save(ax: Axes, file: str | os.PathLike[str] | IO[bytes], kind: str | None = None) -> None:
    """Write the figure of `ax` as png, pdf or svg: the `kind`, or else what the file's name ends in.

    Unlike `savefig` it embeds TrueType fonts in a PDF, keeps text as text in an SVG, and leaves the date out.
    """
    if isinstance(file, str | os.PathLike):
        file = expanded(file)
        kind = kind or file.suffix[1:].lower()
    if kind not in _UNDATED:
        raise InputError(f"A plot cannot be saved as '{kind or ''}'. {did_you_mean(kind or '', _UNDATED)}")
    if isinstance(file, Path):
        file.parent.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context({"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": _OURS}):
        ax.figure.figure.savefig(file, format=kind, dpi=300, metadata=_UNDATED[kind])


def axes(ax: Axes | None, *, grid: bool = True) -> Axes:
    """`ax`, or a new one that a notebook will show."""
    if ax is None:
        from matplotlib import pyplot

        ax = _in_one_column(pyplot.figure(**_FIGURE))
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    if grid:
        ax.grid(color="0.92", linewidth=0.5)
    return ax


def small(ax: Axes) -> float:
    """The size of lesser text. It follows the axis labels, and so the style of an `ax` that the user made."""
    return float(ax.xaxis.label.get_fontsize()) * 7 / 8


def letter(ax: Axes, title: Sequence[str], x: str, y: str, key: Key = (), *, taller: float = 0) -> Axes:
    """Add the lines of the title, the axis labels and a legend.

    A figure of our own grows to hold them, and by `taller` inches more.
    """
    size = small(ax)
    letters = max(int(ax.bbox.width / ax.figure.dpi * 72 / (_LETTER * size)), 3 * _HANDLE)
    heading = "\n".join(_wrapped(line, letters) for line in title)
    ax.set_title(heading, fontsize=size, color="0.25", **PLAIN)
    ax.set_xlabel(_wrapped(x, letters), **PLAIN)
    ax.set_ylabel(_wrapped(y, letters * 2 // 3), **PLAIN)
    taller += len(heading.splitlines()) * 1.2 * size / 72 + (_legend(ax, key, letters) if key else 0)
    if ax.get_gid() == _OURS:
        ax.figure.figure.set_figheight(_HEIGHT + taller)
    return ax


def shortened(text: str, letters: int) -> str:
    """`text` in so many letters. The middle goes, since a setting's label ends in its models."""
    return text if len(text) <= letters else f"{text[: letters // 2 - 1]}…{text[-(letters // 2) :]}"


def _in_one_column(figure: Figure) -> Axes:
    ax = figure.add_subplot(gid=_OURS)
    ax.tick_params(which="both", labelsize=7, width=0.6)
    ax.spines[:].set_linewidth(0.6)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set_fontsize(8)
        axis.offsetText.set_fontsize(7)
    return ax


def _legend(ax: Axes, key: Key, letters: int) -> float:
    """Returns its height in inches."""
    if (more := len(key) - _MOST_ENTRIES) > 1:
        key = [*key[:_MOST_ENTRIES], (Line2D([], [], linestyle=""), f"and {more} more")]
    names = [_wrapped(name, letters - _HANDLE) for _, name in key]
    lines = [line for name in names for line in name.split("\n")]
    legend = ax.legend(
        [handle for handle, _ in key],
        ["?"] * len(key),  # A name that starts with an underscore would be left out.
        fontsize=small(ax),
        columnspacing=1,
        handlelength=2.8,
        handletextpad=0.5,
        labelspacing=0.3 if len(lines) == len(names) else 0.7,
        **_placement(ax, len(lines), max((letters + 2) // (max(map(len, lines)) + _HANDLE), 1)),
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **PLAIN)
    legend.set_in_layout(not legend.get_frame_on())  # One with a frame lies over the axes.
    return legend.get_window_extent().height / ax.figure.dpi


def _placement(ax: Axes, lines: int, columns: int) -> dict[str, Any]:
    """Below the axes, where it hides nothing; unless the user's figure would cut it off or be crushed."""
    height = lines * 1.4 * small(ax) / (ax.bbox.height / ax.figure.dpi * 72)  # In heights of the axes.
    if ax.get_gid() != _OURS and not (height / columns < 0.6 and ax.figure.figure.get_layout_engine()):
        return {"loc": "best", "edgecolor": "none", "ncols": min(int(height) + 1, columns)}
    below = ax.transAxes + ScaledTranslation(0, -4.3 * small(ax) / 72, ax.figure.dpi_scale_trans)
    anchor = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
    return anchor | {"ncols": columns, "frameon": False, "borderpad": 0, "borderaxespad": 0}


def _wrapped(text: str, letters: int) -> str:
    return textwrap.fill(shortened(text, _MOST_LINES * letters), letters, break_on_hyphens=False)

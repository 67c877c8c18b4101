"""LaTeX tables that fit the text of an `article`, in which text from users and models stays text."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from evo.analysis.document.blocks import Table

_WIDTH, _HEIGHT = 92, 44
"""The letters and the lines of small type that a page has room for, under a caption."""
_GAP = 2
_NARROWEST = 12
_ESCAPES = str.maketrans(
    {each: f"\\{each}" for each in "&%$#_{}"}
    | {each: f"{{{each}}}" for each in "[]*`"}  # They would be read together with what stands before.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "∞": r"$\infty$", "\N{MINUS SIGN}": "$-$", "\ufffd": "?"}
    | {chr(control): "?" for control in [*range(32), 127]}
)

Cells = list[list[str]]
"""The lines of each cell of a row."""


def to_latex(table: Table) -> str:
    """A `table` environment, or several if it is longer than a page. It needs booktabs and graphicx.

    Cells are folded until it fits, and if that is not enough it is scaled down.
    """
    sides = ["r" if each.numeric else "l" for each in table.columns]
    headings, *rows = _folded(table)
    lines = []
    for number, page in enumerate(_pages(rows, _HEIGHT - _height(headings))):
        caption = rf"\caption{{{_text(table.full_caption)}}}\label{{tab:{table.name}}}"
        lines += [
            r"\begin{table}",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{Table~\ref{{tab:{table.name}}}, continued.}}" if number else caption,
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(sides)}}}",
            r"\toprule",
            _row(headings, sides, "b"),
            r"\midrule",
            *(_row(row, sides, "t") for row in page),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _folded(table: Table) -> list[Cells]:
    """The headings and the rows, folded no more than is needed: headings, then intervals, then long text."""
    headings, cells = [each.heading for each in table.columns], table.cells
    whole = [[[cell] for cell in row] for row in (headings, *cells)]
    if _fits(whole):
        return whole
    for stack, width in [(False, _WIDTH), *((True, width) for width in range(_WIDTH, _NARROWEST - 1, -4))]:
        rows = [
            [_lines(cell, each.numeric, stack, width) for cell, each in zip(row, table.columns, strict=True)]
            for row in cells
        ]
        rows.insert(0, list(map(_heading, headings, _widths(rows))))
        if _fits(rows):
            break
    return rows


def _lines(cell: str, numeric: bool, stack: bool, width: int) -> list[str]:
    if numeric:
        return re.split(r" (?=[\[/])", cell) if stack else [cell]
    return textwrap.wrap(cell, width) or [""]


def _heading(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, max(width, _NARROWEST // 2), break_long_words=False) or [""]


def _widths(rows: Sequence[Cells]) -> list[int]:
    return [max(len(line) for cell in column for line in cell) for column in zip(*rows, strict=True)]


def _fits(rows: Sequence[Cells]) -> bool:
    return sum(width + _GAP for width in _widths(rows)) <= _WIDTH


def _pages(rows: Sequence[Cells], room: int) -> Iterator[list[Cells]]:
    page: list[Cells] = []
    for row in rows:
        if page and sum(map(_height, [*page, row])) > room:
            yield page
            page = []
        page.append(row)
    yield page


def _height(row: Cells) -> int:
    return max(map(len, row))


def _row(row: Cells, sides: Sequence[str], level: str) -> str:
    def cell(lines: list[str], side: str) -> str:
        text = r"\\".join(map(_text, lines))
        return rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}" if lines[1:] else text

    return " & ".join(map(cell, row, sides)) + r" \\"


def _text(text: str) -> str:
    """Two hyphens, as of an option, would become a dash."""
    return re.sub("-(?=-)", "-{}", text.translate(_ESCAPES))

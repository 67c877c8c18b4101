"""Runs side by side: the tables of `evo report`, and its curves as points."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from evo.analysis import document
from evo.analysis.digest import UNITS, Digest
from evo.serve.service.shape import Shape, Text

if TYPE_CHECKING:
    import pandas as pd


class Table(Shape):
    """A table, with its cells worded as in a report."""

    caption: Text
    headings: list[Text]
    numeric: list[bool]
    cells: list[list[Text]]


class Section(Shape):
    """A part of a report."""

    title: Text
    paragraphs: list[Text] = []
    cautions: list[Text] = []
    tables: list[Table] = []


class Curve(Shape):
    """One setting's steps, within a band."""

    setting: Text
    x: list[float]
    y: list[float | None]
    low: list[float | None]
    high: list[float | None]


class Comparison(Shape):
    """The curves are by unit of cost; a setting whose cost is unknown has none there."""

    sections: list[Section]
    unit: str
    """The unit that says most."""
    solve_rate: dict[str, list[Curve]]
    """With its 95% interval."""
    merit: str
    """`score` if all runs are of one task that has a score, else `fitness`."""
    best: dict[str, list[Curve]]
    """The mean of the best `merit` so far, with one standard error over seeds."""


def compare(runs: Mapping[Path, Digest]) -> Comparison:
    """What a report of these runs says."""
    # pandas and scipy take a second to load, which the first page must not wait for.
    from evo.analysis import statistics
    from evo.analysis.reporting import pages
    from evo.analysis.reporting.findings import Findings
    from evo.analysis.study import study_of

    findings = Findings.of(study := study_of(runs), None, None)
    is_scored = study.runs["scored"].all() and study.runs["task"].nunique() == 1
    merit = "score" if is_scored else "fitness"

    def curves(frame: "pd.DataFrame") -> list[Curve]:
        return [
            Curve(setting=findings.settings[str(label)], **{str(name): list(rows[name]) for name in rows})
            for label, rows in frame.rename(columns={"rate": "y"}).groupby("label", sort=False)
        ]

    return Comparison(
        sections=_sections(pages.study_page("", findings, pages.tables(findings), (), ())),
        unit=findings.unit,
        solve_rate={unit: curves(statistics.solve_curve(study, unit)) for unit in UNITS},
        merit=merit,
        best={
            unit: curves(statistics.best_curve(study, unit, merit))
            for unit in UNITS
            if unit in study.generations
        },
    )


def _sections(blocks: Iterator[document.Block]) -> list[Section]:
    sections = []
    for block in blocks:
        match block:
            case document.Heading(text):
                sections.append(Section(title=text))
            case document.Paragraph(text):
                sections[-1].paragraphs.append(text)
            case document.Notes(lines):
                sections[-1].cautions.extend(lines)
            case document.Table(columns=columns):
                headings, numeric = [each.heading for each in columns], [each.numeric for each in columns]
                table = Table(
                    caption=block.full_caption, headings=headings, numeric=numeric, cells=block.cells
                )
                sections[-1].tables.append(table)
    return sections

"""Runs side by side: the tables of `evo report`, and its curves as points."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from evo.analysis import document
from evo.analysis.digest import UNITS, Digest
from evo.serve.service.shape import Shape, Text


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
    fitness: dict[str, list[Curve]]
    """The mean of the best so far, with one standard error over seeds."""


def compare(runs: Mapping[Path, Digest]) -> Comparison:
    """What a report of these runs says."""
    # pandas and scipy take a second to load, which the first page must not wait for.
    from evo.analysis import statistics
    from evo.analysis.reporting import pages
    from evo.analysis.reporting.findings import Findings
    from evo.analysis.study import study_of

    findings = Findings.of(study := study_of(runs), None, None)
    curves: dict[str, dict[str, list[Curve]]] = {"solve_rate": {}, "fitness": {}}
    for unit in UNITS:
        frames = {"solve_rate": statistics.solve_curve(study, unit).rename(columns={"rate": "y"})}
        frames |= {"fitness": statistics.fitness_curve(study, unit)} if unit in study.generations else {}
        for kind, frame in frames.items():
            curves[kind][unit] = [
                Curve(setting=findings.settings[str(label)], **{str(name): list(rows[name]) for name in rows})
                for label, rows in frame.groupby("label", sort=False)
            ]
    blocks = pages.study_page("", findings, pages.tables(findings), (), ())
    return Comparison(sections=_sections(blocks), unit=findings.unit, **curves)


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

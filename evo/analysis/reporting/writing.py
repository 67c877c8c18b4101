"""Writing a report's files."""

import json
import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from evo import journal
from evo.analysis import figures as drawing
from evo.analysis.document import Block, Table, to_csv, to_latex, to_markdown
from evo.analysis.document.page import to_html
from evo.analysis.report import run_page
from evo.analysis.reporting import pages
from evo.analysis.reporting.findings import Findings
from evo.analysis.reporting.predictions import predictions as prediction_files
from evo.analysis.result import Result, Summary
from evo.analysis.study import Study, load
from evo.core.candidate import printable
from evo.core.errors import EvoError, InputError, did_you_mean
from evo.core.paths import expanded
from evo.journal import roster

PARTS = "report"
"""The folder, beside report.md, of the tables, the figures and the predictions."""
_RUNS_BEGIN = b"run,label,setting,"
"""The table of runs, which is written first, shows that a report is evo's."""


@dataclass(frozen=True)
class Report:
    """A report that has been written. A notebook shows its summary."""

    folder: Path
    """It holds report.md, report.html and the folder report."""
    findings: Findings = field(repr=False)
    summary: list[Block] = field(repr=False)
    """The main table, the comparisons and the cautions."""

    @property
    def study(self) -> Study:
        """The runs, as `evo.load` gives them."""
        return self.findings.study

    def to_json(self) -> str:
        """What `evo report --json` prints."""
        return json.dumps(self.findings.for_json(), indent=2, allow_nan=False)

    def _repr_markdown_(self) -> str:
        return to_markdown(self.summary)


def report(
    path: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    cost: str | None = None,
    baseline: str | None = None,
    figures: Collection[str] = (),
    predictions: bool = False,
) -> Report:
    """Write the report of the run at `path`, or of all runs beneath it, into that folder or into `out`.

    `cost` is the main unit: usd, tokens, model_calls, seconds or candidates. With a `baseline`, settings are
    compared with that one alone. `figures` may hold "pdf" and "svg". `predictions` are for SWE-bench.
    """
    kinds = [figures] if isinstance(figures, str) else figures
    for kind in sorted(set(kinds) - {"png", *drawing.VECTOR_KINDS}):
        raise InputError(f"figures: '{kind}' is no format. {did_you_mean(kind, drawing.VECTOR_KINDS)}")
    source = expanded(path)
    folder = expanded(out) if out else source
    findings = Findings.of(load(source, keep_digests=True), cost, baseline)
    tables, result = pages.tables(findings), _single_result(source, findings.study)
    try:
        _refuse_to_overwrite(folder)
        (folder / PARTS).mkdir(parents=True, exist_ok=True)
        for table in tables.values():
            _write_table(folder / PARTS, table)
        if predictions:
            for name, text in prediction_files(findings.study):
                _write(folder / PARTS / "predictions" / name, text)
        if result:
            page = _of_a_run(result, folder, findings, tables, kinds)
        else:
            page = _of_a_study(source.resolve().name, folder, findings, tables, kinds)
        _write(folder / "report.md", to_markdown(page))
        _write(folder / "report.html", to_html(page))
    except OSError as error:
        raise EvoError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Name another folder with --out."
        ) from None
    return Report(folder, findings, pages.summary(findings, tables, result))


def _refuse_to_overwrite(folder: Path) -> None:
    """Outside a run's folder and a sweep's, files with a report's names may well be a person's own."""
    runs = folder / PARTS / "runs.csv"
    if any((folder / name).exists() for name in (journal.FILE_NAME, roster.FILE_NAME)):
        return
    if runs.is_file() and runs.read_bytes().startswith(_RUNS_BEGIN):
        return
    for file in (folder / "report.md", folder / "report.html", *sorted((folder / PARTS).glob("*"))):
        if file.exists():
            raise InputError(f"{file} is not of an evo report. Move it, or name another folder with --out.")


def _of_a_run(
    result: Result, folder: Path, findings: Findings, tables: dict[str, Table], kinds: Collection[str]
) -> list[Block]:
    beneath = "" if folder.samefile(result.folder) else PARTS
    pictures = drawing.draw(findings.study, drawing.OF_A_RUN, folder, beneath, kinds)
    digest = findings.study.digest(findings.study.runs["run"][0])
    return [*run_page(result, digest, pictures), *pages.pick(tables, "models", "stages")]


def _of_a_study(
    title: str, folder: Path, findings: Findings, tables: dict[str, Table], kinds: Collection[str]
) -> list[Block]:
    study = findings.study
    if study.only_plans:
        return list(pages.study_page(title, findings, tables, (), ()))
    outcome = drawing.draw(study, drawing.of_results(study, findings.unit), folder, PARTS, kinds)
    search = drawing.draw(study, drawing.of_search(study), folder, PARTS, kinds)
    return list(pages.study_page(title, findings, tables, outcome, search))


def _single_result(source: Path, study: Study) -> Result | None:
    """The result of the run in `source` itself, if there is no other and it has ended."""
    if len(study.runs) > 1 or study.runs["stop_reason"].isna().all() or not (source / "best.patch").exists():
        return None
    return Summary(source).read().result


def _write_table(folder: Path, table: Table) -> None:
    for suffix, render in {"csv": to_csv, "tex": to_latex}.items():
        file = folder / f"{table.name}.{suffix}"
        if table.rows and (table.columns or suffix == "csv"):
            _write(file, render(table))
        else:
            file.unlink(missing_ok=True)


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text(printable(text), encoding="utf-8", newline="")

"""The report of a study, section by section."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evo.analysis.document import Block, Heading, Notes, Paragraph, Picture, Table
from evo.analysis.labels import UNKNOWN
from evo.analysis.reporting import results, spending
from evo.analysis.reporting.findings import Findings, records
from evo.analysis.result import Result, count

_OF_PLANS = ("runs", "models", "incomplete")
"""The tables that need no solve rate."""
_METHODS = (
    "A solve rate is the mean over tasks of the share of a task's runs that were solved; runs that failed or "
    "did not finish count as unsolved. Runs of one task are not independent, so intervals take the task as "
    "their unit (the run, if a setting has one task), and speak of tasks like these. Rates have Gaffke's 95% "
    "interval in a beta approximation, which for one run per task is Clopper and Pearson's. Mean costs have "
    "Student's, with the upper limit raised by the dearest task's part of the mean. Settings are compared by "
    "an exact two-sided sign-flip test on the differences per task, with Holm's correction; the interval of "
    "a difference is Gaffke's too, and is not corrected. On a single shared task they are Fisher's exact "
    "test and Newcombe's interval. Test and interval are different methods, and may disagree."
)


def tables(findings: Findings) -> dict[str, Table]:
    """All the tables, by name. One without columns is written only as CSV."""
    makers = [
        *(results.summary, results.comparisons, results.hidden, results.pass_at_k, results.budgets),
        *(results.tasks, results.scores, results.incomplete),
        *(spending.costs, spending.models, spending.operators, spending.stages, spending.curves),
    ]
    made = [Table("runs", "", [], records(findings.study.runs)), *(make(findings) for make in makers)]
    if findings.study.only_plans:
        made = [table if table.name in _OF_PLANS else replace(table, rows=[]) for table in made]
    return {table.name: table for table in made}


def pick(made: dict[str, Table], *names: str) -> list[Table]:
    """Those of the named tables that have something to say."""
    return [made[name] for name in names if made[name].rows]


def summary(findings: Findings, made: dict[str, Table], result: Result | None) -> list[Block]:
    """What a terminal or a notebook shows: of a single run its `result`, else the main tables."""
    if result:
        return [Paragraph(result.verdict), Paragraph(result.cost), *_notes(findings)]
    return [_extent(findings), *pick(made, "settings", "scores", "comparisons"), *_notes(findings)]


def study_page(
    title: str,
    findings: Findings,
    made: dict[str, Table],
    outcome: Sequence[Picture],
    search: Sequence[Picture],
) -> Iterator[Block]:
    """The page, with the pictures of the `outcome` and of the `search`."""
    yield Heading(title, level=1)
    yield _extent(findings)
    yield from _notes(findings)
    sections: dict[str, Sequence[Block]] = {
        "Results": pick(made, "settings", "hidden", "pass-at-k", "scores"),
        "Comparisons": pick(made, "comparisons"),
        "Cost": [*outcome, *pick(made, "budgets", "costs")],
        "Tasks": pick(made, "tasks"),
        "Search": [*search, *pick(made, "models", "operators", "stages")],
        "Failed and unfinished runs": pick(made, "incomplete"),
        "Methods": [Paragraph(_METHODS)],
    }
    for heading, blocks in sections.items():
        if blocks:
            yield Heading(heading)
            yield from blocks


def _extent(findings: Findings) -> Paragraph:
    runs = findings.study.runs
    known = runs[runs["task"] != UNKNOWN]
    parts = [count(known[name].nunique(), name) for name in ("setting", "task", "seed")]
    return Paragraph(f"{count(len(runs), 'run')}: {', '.join(parts)}.")


def _notes(findings: Findings) -> list[Notes]:
    return [Notes([each.text for each in findings.cautions])] if findings.cautions else []

"""The tables of what the settings achieved. A table that would say nothing has no rows."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from evo.analysis import statistics
from evo.analysis.digest import UNITS, Row
from evo.analysis.document import Column, Table
from evo.analysis.document.columns import detail, estimate, exact, number, p_value, percent, points, words
from evo.analysis.reporting.findings import Findings, records
from evo.analysis.statistics.pairs import LEVEL, count_tasks

_MOST_COLUMNS = 8
_BUDGET_SHARES = (0.1, 0.25, 0.5, 1)

DIFFERENCE = (
    detail(number("Tasks", "tasks")),
    estimate("Difference (points)", "difference", form=points, unknown="no shared task"),
    detail(Column("Won/tied/lost", lambda row: f"{row['wins']}/{row['ties']}/{row['losses']}")),
    detail(number("p", "p", p_value)),
    Column("Holm p", lambda row: number("", "p_holm", p_value).show(row) + "*" * row["significant"]),
)
TESTED = f"Holm p is corrected for the number of comparisons; * marks {LEVEL} or less."


def setting(findings: Findings, heading: str = "Setting", name: str = "label") -> Column:
    """The column that names a row's setting."""
    return Column(heading, lambda row: findings.settings[row[name]], numeric=False)


def summary(findings: Findings) -> Table:
    """The main table. Its caption stands alone, as it must in a paper."""
    groups, runs, unit = findings.groups, findings.study.runs, UNITS[findings.unit]
    caption = (
        "Solve rate and cost, with 95% intervals. A run is solved if its patch passes the visible tests and "
        "any hidden ones. The cost per solve counts the unsolved runs too. "
    )
    columns = [setting(findings), detail(number("Tasks", "tasks"))]
    columns += [Column("Solved", lambda row: f"{row['accepted']}/{row['runs']}")]
    if (groups["finished"] < groups["runs"]).any():
        columns += [detail(Column("Not finished", lambda row: str(row["runs"] - row["finished"])))]
    columns += [estimate("Solve rate (%)", "solve_rate", form=percent)]
    if runs["scored"].any():
        caption += "A task with a score is solved whenever its tests pass; Unscored leaves those out. "
        columns += [number("Unscored (%)", "unscored_rate", percent)]
    columns += [
        detail(number(f"{unit.capitalize()}/run", "cost", unknown="unknown")),
        estimate(f"{unit.capitalize()}/solve", "cost_per_solve", "cost_per_solve_", unknown="unknown"),
    ]
    if findings.unit != "usd" and runs["usd"].isna().any() and groups["usd"].any():
        columns += [number("Dollars/run", "usd", unknown="unknown")]
    if len(groups) > 1:
        caption += "A setting is on the frontier if no other solves as much for no more. "
        columns += [detail(Column("Frontier", lambda row: "yes" * row["frontier"], numeric=False))]
    if (groups["label"] != groups["setting"]).any():
        caption += f"Models: {runs['models'][runs['label'] != runs['setting']].iloc[0]}."
    return Table("settings", caption.strip(), columns, records(groups))


def comparisons(findings: Findings) -> Table:
    """Each pair of settings: first those that differ, and last those that cannot be compared."""
    caption = "The solve rate of A less that of B, with a 95% interval. They are paired on shared tasks."
    columns = [setting(findings, "A", "a"), setting(findings, "B", "b"), *DIFFERENCE]
    rows = sorted(records(findings.comparisons), key=lambda row: (not row["significant"], not row["tasks"]))
    return Table("comparisons", f"{caption} {TESTED}", columns, rows)


def hidden(findings: Findings) -> Table:
    """Visible against hidden tests."""
    groups = findings.groups.filter(regex="^(label|graded|hidden|gap)")
    rates = {"Visible (%)": "graded_visible", "Visible and hidden (%)": "hidden", "Gap (points)": "gap"}
    return Table(
        "hidden",
        "Solve rate on the tasks with hidden tests. The gap is the runs that pass only the visible ones.",
        [
            setting(findings),
            number("Tasks", "graded_tasks"),
            *(estimate(heading, f"{name}_rate", f"{name}_", percent) for heading, name in rates.items()),
        ],
        records(groups[groups["graded_tasks"] > 0]),
    )


def pass_at_k(findings: Findings) -> Table:
    """A column for each k."""
    frame = findings.pass_at_k
    names = {k: f"pass@{k}" for k in sorted(set(frame["k"]))}
    rows = _wide([row | {"at": names[row["k"]]} for row in records(frame)]) if len(names) > 1 else []
    return Table(
        "pass-at-k",
        "The chance, in percent, that at least one of k runs solves a task (the unbiased estimator).",
        [setting(findings), *(estimate(name, name, f"{name}_", percent) for name in names.values())],
        rows,
    )


def budgets(findings: Findings) -> Table:
    """Solve rates at equal cost."""
    unit, runs = findings.unit, findings.study.runs
    dearest = runs[f"{unit}_to_solve"][runs["accepted"]].max()
    least = 0 if unit in ("usd", "seconds") else 1
    shares = _BUDGET_SHARES if dearest > 0 else ()
    limits = sorted({max(least, _rounded_up(dearest * share)) for share in shares})
    names = {limit: f"{limit:,.10g} {UNITS[unit]}" for limit in limits}
    curve = records(statistics.solve_curve(findings.study, unit, at=limits)) if limits else []
    return Table(
        "budgets",
        "The share of runs, in percent, that had their solution within each budget.",
        [setting(findings), *(estimate(name, name, f"{name}_", percent) for name in names.values())],
        _wide([row | {"at": names[row["x"]]} for row in curve]),
    )


def _rounded_up(cost: float) -> float:
    power = 10.0 ** np.floor(np.log10(cost))
    return float(f"{np.ceil(cost / power) * power:.1g}")


def _wide(rows: list[Row]) -> list[Row]:
    wide: dict[str, Row] = {}
    for row in rows:
        at = row["at"]
        cells = {at: row["rate"], f"{at}_low": row["low"], f"{at}_high": row["high"]}
        wide.setdefault(row["label"], {"label": row["label"]}).update(cells)
    return list(wide.values())


def tasks(findings: Findings) -> Table:
    """Each task: a column for each setting if they fit, else a row."""
    counts = count_tasks(findings.study.runs, "task", within="label")
    caption = "Solved runs of all runs, for each task."
    if len(findings.settings) > _MOST_COLUMNS:
        columns = [
            words("Task", "task"),
            setting(findings),
            number("Solved", "solved"),
            number("Runs", "runs"),
        ]
        rows = [
            {"task": task, "label": label, "solved": solved, "runs": runs}
            for task in sorted(counts)
            for label, (solved, runs) in counts[task].items()
        ]
        return Table("tasks", caption, columns, rows)

    def column(label: str) -> Column:
        def show(row: Mapping[str, Any]) -> str:
            return "{}/{}".format(*counts[row["task"]][label]) if label in row else ""

        return Column(findings.settings[label], show)

    rows = [
        {"task": task} | {label: a / n for label, (a, n) in counts[task].items()} for task in sorted(counts)
    ]
    return Table("tasks", caption, [words("Task", "task"), *map(column, findings.settings)], rows)


def scores(findings: Findings) -> Table:
    """The tasks that are judged by a score."""
    return Table(
        "scores",
        "The scores of the solved runs, with a 95% interval over those runs. Higher is better.",
        [
            words("Task", "task"),
            setting(findings),
            Column("Runs", lambda row: f"{row['accepted']}/{row['runs']}"),
            number("Start", "start", exact),
            estimate("Mean", "mean", form=exact),
            detail(number("Worst", "worst", exact)),
            detail(number("Best", "best", exact)),
        ],
        records(findings.scores),
    )


def incomplete(findings: Findings) -> Table:
    """The runs that did not finish, and why; failures first."""
    runs = findings.study.runs
    runs = runs.loc[runs["status"] != "finished", ["label", "task", "seed", "status", "error", "run"]]
    why = Column("Why", lambda row: textwrap.shorten(words("", "error").show(row), 200), numeric=False)
    return Table(
        "incomplete",
        "The runs that did not finish. They count as unsolved, and what they spent counts too.",
        [
            setting(findings),
            words("Task", "task"),
            number("Seed", "seed", "{:.0f}".format),
            words("Status", "status"),
            why,
        ],
        records(runs.sort_values("status", kind="stable")),
    )

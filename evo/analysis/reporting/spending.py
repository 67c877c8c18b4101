"""The tables of what the settings spent, and on what."""

import pandas as pd

from evo.analysis import statistics
from evo.analysis.digest import COSTS, UNITS
from evo.analysis.document import Column, Table
from evo.analysis.document.columns import both, number, percent, words
from evo.analysis.reporting.findings import Findings, records
from evo.analysis.reporting.results import setting

_GAINS = "A proposal gained if it beat its parent on the tests or the score."


def costs(findings: Findings) -> Table:
    """Each unit of cost."""
    groups = findings.groups
    units = [unit for unit in COSTS if _says_something(groups[unit])]
    return Table(
        "costs",
        "Mean cost per run / per solve. Seconds are wall time, and so depend on the machine and its load.",
        [setting(findings), *(both(UNITS[unit].capitalize(), unit, f"{unit}_per_solve") for unit in units)],
        records(groups[["label", *COSTS, *(f"{unit}_per_solve" for unit in COSTS)]]),
    )


def models(findings: Findings) -> Table:
    """Each model in each of its roles."""
    frame = statistics.by_model(findings.study)
    columns = [setting(findings), words("Model", "model"), words("Role", "role"), *_yield(frame)]
    return Table(
        "models", f"What each model cost and gained, over all runs. {_GAINS}", columns, records(frame)
    )


def operators(findings: Findings) -> Table:
    """Each operator."""
    frame = statistics.by_operator(findings.study)
    columns = [setting(findings), words("Operator", "operator"), *_yield(frame)]
    return Table("operators", "What each operator cost and gained, over all runs.", columns, records(frame))


def stages(findings: Findings) -> Table:
    """Each stage of the cascade."""
    frame = statistics.by_stage(findings.study)
    return Table(
        "stages",
        "The proposals that each stage stopped, and so spared the later ones, over all runs. Its seconds are "
        "summed over workers, and include the runs that confirm and minimise.",
        [
            *(setting(findings), words("Stage", "stage"), number("Reached", "reached")),
            *(number("Stopped", "stopped"), number("Stopped (%)", "stopped_share", percent)),
            number("Seconds", "seconds"),
        ],
        records(frame) if frame["reached"].any() else [],
    )


def curves(findings: Findings) -> Table:
    """The points of the solve-rate figures, for those who draw their own."""
    frames = [statistics.solve_curve(findings.study, unit).assign(unit=unit) for unit in COSTS]
    return Table("curves", "", [], [row for frame in frames for row in records(frame)])


def _yield(frame: pd.DataFrame) -> list[Column]:
    columns = [number(name.capitalize(), name) for name in ("proposed", "refused", "gained")]
    columns += [number("Gained (%)", "gained_share", percent)]
    if _says_something(frame["tokens"]):
        columns += [number("Tokens", "tokens", "{:,.0f}".format, "unknown")]
    if _says_something(frame["usd"]):
        columns += [number("Dollars", "usd", unknown="unknown"), number("Dollars/gain", "usd_per_gain")]
    return columns


def _says_something(costs: pd.Series) -> bool:
    return bool((costs != 0).any())

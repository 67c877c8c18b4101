"""Runs as data frames."""

import os
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd

from evo import journal
from evo.analysis.result import Summary
from evo.archive import Placement
from evo.core.candidate import printable
from evo.core.errors import InputError
from evo.journal.records import Generation, Proposed

Row = dict[str, Any]


@dataclass(frozen=True)
class Study:
    """One run or many. Each frame has a column `run`, the run's folder, by which they join."""

    runs: pd.DataFrame
    """A row for each run: its result, what it spent, and every key that affects the result."""
    generations: pd.DataFrame
    """A row for each generation: the best so far, the costs so far, coverage and QD score."""
    candidates: pd.DataFrame
    """A row for each proposal: its operator, model, parents, outcome, fitness (where known) and diff."""
    elites: pd.DataFrame
    """A row for each time that a candidate took a cell of an island."""


def load(path: str | os.PathLike[str]) -> Study:
    """The run at `path`, or all runs beneath it. A run that is still going has no `stop_reason` yet."""
    root = Path(path).expanduser()
    folders = sorted(file.parent for file in root.rglob(journal.FILE_NAME) if file.stat().st_size)
    if not folders:
        raise InputError(f"There is no run in {root}. Name a run's folder, or a folder of runs.")
    runs, generations, candidates, elites = zip(*map(_rows, folders), strict=True)
    return Study(
        runs=pd.DataFrame([_printable(run) for run in runs]),
        generations=_frame(generations, Generation).drop(columns="metrics", errors="ignore"),
        candidates=_frame(candidates, Proposed),
        elites=_frame(elites, Placement),
    )


def _frame(rows_by_run: tuple[list[Row], ...], kind: type) -> pd.DataFrame:
    rows = [_printable(row) for rows in rows_by_run for row in rows]
    frame = pd.DataFrame(rows, columns=None if rows else ["run", *(each.name for each in fields(kind))])
    return frame.astype({name: float for name in ("fitness", "score", "usd") if name in frame})


def _printable(row: Row) -> Row:
    """pandas keeps text as UTF-8, which a file name need not be."""
    return {key: printable(value) if isinstance(value, str) else value for key, value in row.items()}


def _rows(folder: Path) -> tuple[Row, list[Row], list[Row], list[Row]]:
    summary = Summary(folder)
    # By place, because a raised budget writes the last generation anew.
    generations: dict[str, Row] = {}
    candidates: dict[str, Row] = {}
    elites: list[Row] = []
    generation = 0
    for entry in journal.read(folder):
        summary(entry)
        row = {"run": str(folder), **entry.data, "seconds": entry.seconds}
        if entry.holds(Generation):
            generations[entry.place] = row | row["metrics"]
        elif entry.holds(Proposed):
            candidates[entry.place] = row
            generation = row["generation"]
        elif entry.holds(Placement):
            elites.append(row | {"generation": generation})
    return _run(summary), list(generations.values()), list(candidates.values()), elites


def _run(summary: Summary) -> Row:
    row: Row = {"run": str(summary.folder)}
    if header := summary.header:
        row |= {name: getattr(header, name) for name in ("task", "strategy", "models", "seed")}
    result = summary.result
    row |= {name: getattr(result, name, None) for name in ("stop_reason", "solved", "hidden_passed")}
    best = result.best if result else None
    row |= {name: getattr(best, name, None) for name in ("fitness", "tests_passed", "tests_total", "score")}
    row |= asdict(summary.spent)
    keys = header.identity.items() if header else ()
    return row | {
        key: str(value) if isinstance(value, list) else value for key, value in keys if key not in row
    }

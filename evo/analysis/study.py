"""Runs as data frames."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from evo import journal
from evo.analysis.digest import COLUMNS, COSTS, Digest, Row
from evo.analysis.finding import find_runs
from evo.analysis.labels import UNKNOWN, name_settings
from evo.archive import Placement
from evo.core.candidate import printable
from evo.core.errors import InputError, did_you_mean
from evo.core.paths import expanded
from evo.journal.records import Generation, Proposed

STATUSES = ("finished", "failed", "unfinished", "not started")

_NAMES = ("task", "strategy", "models")
_RUN = (
    *("run", "label", "setting", *_NAMES, "seed", "status", "accepted", "stop_reason", "solved"),
    *("hidden_passed", "fitness", "tests_passed", "tests_total", "score", "start_score", "scored"),
    *(*COSTS, "evaluations", "unconfirmed_tokens", "unconfirmed_usd", "passing"),
    *(*(f"{cost}_to_solve" for cost in COSTS), "confidence", "written_tests", "planner"),
    *("started", "tags", "search", "error"),
)
_MAY_BE_UNKNOWN = re.compile(
    r"fitness|(start_)?score|confidence|written_tests|(unconfirmed_)?usd|seconds|\w+_to_solve|budget\.\w+"
)


@dataclass(frozen=True, eq=False)
class Study:
    """One run or many. Each frame has a column `run`, the run's folder, by which they join."""

    runs: pd.DataFrame = field(repr=False)
    """A row for each run: its setting's `label`, its status and result, what it spent, and its keys."""
    _digests: Mapping[str, tuple[Path, Digest]] = field(repr=False)
    labels: tuple[str, ...] = field(repr=False)
    """All the settings that were loaded. `only` keeps them, so that a setting keeps its colour in plots."""
    plans: "Study | None" = field(default=None, repr=False)
    """The runs that were asked only for a plan. They are apart, since they can solve nothing."""

    @property
    def only_plans(self) -> bool:
        """Whether there are no other runs. Then `runs` holds the plans."""
        return all(each.plan_only for _, each in self._digests.values())

    def __repr__(self) -> str:
        runs = self.runs
        return f"Study(runs={len(runs)}, settings={runs['label'].nunique()}, tasks={runs['task'].nunique()})"

    def only(self, **columns: Any) -> "Study":
        """The runs that have these values, or one of a list: ``study.only(task="a", seed=[0, 1])``."""
        runs = self.runs
        for name, wanted in columns.items():
            if name not in runs:
                raise InputError(f"Runs have no column '{name}'. {did_you_mean(name, runs.columns)}")
            runs = runs[runs[name].isin(wanted if pd.api.types.is_list_like(wanted) else [wanted])]
            if runs.empty:
                raise InputError(f"No run has {name}={wanted!r}. See study.runs['{name}'].")
        return Study(
            runs.reset_index(drop=True), {run: self._digests[run] for run in runs["run"]}, self.labels
        )

    def folder(self, run: str) -> Path:
        """Where a run is. Its name in the frames is text, which a path need not be."""
        return self._digests[run][0]

    def digest(self, run: str) -> Digest:
        """What the frames know of a run."""
        return self._digests[run][1]

    def keys(self, run: str) -> Row:
        """All that makes a run what it is: its task, strategy and models, its other keys, and its budget."""
        return _printable(_keys(self.digest(run)))

    @cached_property
    def generations(self) -> pd.DataFrame:
        """A row for each generation: the best so far, the costs so far, coverage and QD score.

        `mended` is how far the fitness has come from the run's start to 1; NaN if it started there.
        """
        rows = [{"run": run, **row} for run, (_, each) in self._digests.items() for row in each.generations]
        frame = _frame(rows, Generation).drop(columns="metrics", errors="ignore")
        start = frame.groupby("run")["fitness"].transform("first")
        return frame.assign(mended=(frame["fitness"] - start) / (1 - start))

    @cached_property
    def stages(self) -> pd.DataFrame:
        """A row for each stage of each run: the proposals that reached it, those it stopped, and its time."""
        return self._table("stages")

    @cached_property
    def tallies(self) -> pd.DataFrame:
        """A row for each generation, operator and model: what came of its proposals, and their cost."""
        return self._table("tallies")

    @cached_property
    def calls(self) -> pd.DataFrame:
        """A row for each model and purpose (`propose`, `review`...) of each run: its calls and their cost."""
        return self._table("calls")

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """A row for each proposal: its operator, model, parents, outcome, fitness (where known) and diff.

        This and `elites` read the journals, which takes a while for thousands of runs.
        """
        rows = {(row["run"], row["index"]): row for row in self._records(Proposed)}
        return _frame(list(rows.values()), Proposed)

    @cached_property
    def elites(self) -> pd.DataFrame:
        """A row for each time that a candidate took a cell of an island."""
        return _frame(list(self._records(Placement)), Placement)

    def _table(self, name: str) -> pd.DataFrame:
        rows = [(run, *row) for run, (_, each) in self._digests.items() for row in getattr(each, name)]
        return _typed(pd.DataFrame(rows, columns=["run", *COLUMNS[name]]))

    def _records(self, kind: type) -> Iterator[Row]:
        for run, (folder, _) in self._digests.items():
            generation = 0
            with suppress(InputError, OSError):  # `runs` says what is wrong with it.
                for entry in journal.read(folder, Proposed, kind):
                    if entry.holds(Proposed):
                        generation = entry.data.get("generation", generation)
                    if entry.holds(kind):
                        row = {"run": run, **entry.data, "generation": generation, "seconds": entry.seconds}
                        yield _printable(row)


def load(path: str | os.PathLike[str], *, keep_digests: bool = False) -> Study:
    """The run at `path`, or all runs beneath it, with those that failed, are going on or wait in a sweep.

    `keep_digests` stores what had to be read from journals, so that the next load is quick.
    """
    return study_of(find_runs(expanded(path), keep=keep_digests))


def study_of(found: Mapping[Path, Digest]) -> Study:
    """The study of these runs."""
    plans = {folder: each for folder, each in found.items() if each.plan_only}
    searches = {folder: each for folder, each in found.items() if not each.plan_only}
    return replace(_study(searches), plans=_study(plans)) if plans and searches else _study(found)


def _study(found: Mapping[Path, Digest]) -> Study:
    digests = {printable(str(folder)): (folder.absolute(), each) for folder, each in found.items()}
    keys = [_keys(each) for _, each in digests.values()]
    rows = [
        _printable(
            known | each.run | {"run": run, "label": label, "setting": setting, "accepted": each.accepted}
        )
        for (run, (_, each)), known, (label, setting) in zip(
            digests.items(), keys, name_settings(keys), strict=True
        )
    ]
    order = {label: _naturally(label) for label in {row["label"] for row in rows}}
    rows.sort(key=lambda row: (order[row["label"]], row["task"], row.get("seed", 0)))
    labels = tuple(dict.fromkeys(row["label"] for row in rows))
    return Study(_runs(rows), {row["run"]: digests[row["run"]] for row in rows}, labels)


def _keys(digest: Digest) -> Row:
    budget = {f"budget.{name}": limit and float(limit) for name, limit in (digest.budget or {}).items()}
    return digest.identity | budget | {name: digest.run.get(name, UNKNOWN) for name in _NAMES}


def _naturally(label: str) -> list[str | float]:
    """So that islands=2 comes before islands=10."""
    return [float(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+\.?\d*)", label))]


def _runs(rows: list[Row]) -> pd.DataFrame:
    for row in rows:
        row |= {name: str(value) for name, value in row.items() if type(value) is list and name != "tags"}
        row["tags"], row["solved"] = tuple(row.get("tags", ())), bool(row.get("solved"))
    runs = pd.DataFrame(rows)
    runs = _typed(runs.reindex(columns=[*_RUN, *runs.columns.difference(list(_RUN), sort=False)]))
    return runs.assign(
        hidden_passed=pd.Series([row.get("hidden_passed") for row in rows], dtype=object),
        scored=runs["task"].isin(runs["task"][runs["score"].notna()]),
    )


def _frame(rows: list[Row], kind: type) -> pd.DataFrame:
    columns = None if rows else ["run", *(each.name for each in fields(kind)), "seconds"]
    return _typed(pd.DataFrame(rows, columns=columns))


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    """A column of numbers stays one when none of them is known."""
    numbers = [name for name in frame.columns if _MAY_BE_UNKNOWN.fullmatch(name)]
    numbers += ["tokens"] if "tokens" in frame and frame["tokens"].isna().any() else []
    return frame.astype(dict.fromkeys(numbers, float))


def _printable(row: Row) -> Row:
    """pandas keeps text as UTF-8, which a file name need not be."""
    odd = (name for name, value in row.items() if type(value) is str and not value.isascii())
    return row | {name: printable(row[name]) for name in odd}

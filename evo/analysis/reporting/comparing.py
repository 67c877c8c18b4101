"""Two runs or two sweeps, side by side."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from evo.analysis.cautions import Caution, cautions
from evo.analysis.digest import COSTS, UNITS, Row
from evo.analysis.document import Block, Column, Notes, Paragraph, Table, to_markdown
from evo.analysis.document.columns import amount, both, exact, number, percent, words
from evo.analysis.document.formats import plain
from evo.analysis.labels import name_across, shortened, shown
from evo.analysis.reporting.findings import records
from evo.analysis.reporting.results import DIFFERENCE, TESTED
from evo.analysis.result import count
from evo.analysis.statistics.pairs import corrected, count_tasks, difference
from evo.analysis.study import Study, load

_NAME = ["setting", "task", "seed"]
_FACTS = ["run", "status", "accepted", "stop_reason", "hidden_passed", "fitness", "score", *COSTS]
_HASHES = {"task.repo": "the task's code", "task.description": "the task's settings, words or hidden tests"}
_SIDES = ("a", "b")
_LONGEST_VALUE = 200


@dataclass(frozen=True, eq=False)
class Comparison:
    """A against B. A setting is named by the keys that vary within either. A notebook shows the tables."""

    runs: pd.DataFrame
    """A row for each pair of runs with one setting, task and seed. Columns end in `_a` and `_b`."""
    settings: pd.DataFrame
    """A row for each setting that both have: A's solve rate less B's, paired by task, and the mean costs."""
    differences: pd.DataFrame
    """A row for each `key` in which such a setting differs, with its values in `a` and in `b`."""
    unmatched: pd.DataFrame
    """A row for each run that has no partner, or more than one, with its `side`."""
    cautions: list[Caution]

    def to_json(self) -> str:
        """What `evo compare --json` prints."""
        frames = {name: frame for name, frame in vars(self).items() if isinstance(frame, pd.DataFrame)}
        fields = {name: [plain(row, "difference") for row in records(each)] for name, each in frames.items()}
        return json.dumps(fields | {"cautions": list(map(asdict, self.cautions))}, indent=2, allow_nan=False)

    @property
    def summary(self) -> list[Block]:
        """The tables that `evo compare` prints."""
        single = len(self.runs) == 1 and self.unmatched.empty
        tables = [_differences(self), *([_two_runs(self)] if single else _two_sweeps(self))]
        extent = (
            f"{count(len(self.runs), 'pair')} of runs, and {count(len(self.unmatched), 'run')} unmatched."
        )
        same = " Their keys are the same." if self.differences.empty and self.settings["tasks"].any() else ""
        notes = [Notes([each.text for each in self.cautions])] if self.cautions else []
        return [Paragraph(extent + same), *(table for table in tables if table.rows), *notes]

    def _repr_markdown_(self) -> str:
        return to_markdown(self.summary)


def compare(a: str | os.PathLike[str], b: str | os.PathLike[str]) -> Comparison:
    """Match the runs at `a` with those at `b` by setting, task and seed. Two single runs always match."""
    studies = load(a), load(b)
    names = name_across(*([study.keys(run) for run in study.runs["run"]] for study in studies))
    first, second = (
        study.runs.assign(setting=named, side=side)
        for study, named, side in zip(studies, names, _SIDES, strict=True)
    )
    runs = pd.concat([first, second], ignore_index=True)
    single = len(first) == len(second) == 1
    if single:
        second = second.assign(**{name: first[name] for name in _NAME})
    one, other = (runs[~runs.duplicated(_NAME, keep=False)][_NAME + _FACTS] for runs in (first, second))
    pairs = one.merge(other, on=_NAME, suffixes=("_a", "_b"))
    matched = runs["run"].isin(pairs["run_a"]).where(runs["side"] == "a", runs["run"].isin(pairs["run_b"]))
    return Comparison(
        runs=pairs,
        settings=_settings(first, second),
        differences=_key_differences(studies, first, second, single),
        unmatched=runs.loc[~matched, ["side", *_NAME, "status", "run"]].reset_index(drop=True),
        cautions=_cautions(runs, single),
    )


def _cautions(runs: pd.DataFrame, single: bool) -> list[Caution]:
    found = cautions(runs.assign(label=runs["side"] + runs["setting"]))
    untested = ("one_task", "few_tasks", "unequal_tasks") if single else ()
    return [each for each in found if each.kind not in untested]


def _settings(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Seeds need not match here: the runs of a task are alike, whatever their seeds."""
    a, b = (count_tasks(runs, "setting") for runs in (first, second))
    shared = [name for name in a if name in b]
    frame = corrected([difference(a[name], b[name]) for name in shared]).drop(columns=list(_SIDES))
    frame.insert(0, "setting", pd.Series(shared, dtype=first["setting"].dtype))
    means = [runs.groupby(["setting", "task"])[list(COSTS)].agg(_mean) for runs in (first, second)]
    costs = means[0].add_suffix("_a").join(means[1].add_suffix("_b"), how="inner")
    return frame.join(costs.groupby("setting").agg(_mean), on="setting")


def _mean(costs: pd.Series) -> float:
    return float(costs.to_numpy(float).mean())


def _key_differences(
    studies: tuple[Study, Study], first: pd.DataFrame, second: pd.DataFrame, single: bool
) -> pd.DataFrame:
    """Compares one run of each setting and task with its counterpart."""
    one, other = (runs.drop_duplicates(_NAME[:2])[[*_NAME[:2], "run"]] for runs in (first, second))
    found = defaultdict(set)
    for _, task, run_a, run_b in one.merge(other, on=_NAME[:2]).itertuples(index=False, name=None):
        a, b = studies[0].keys(run_a), studies[1].keys(run_b)
        for key in _differing(a, b):
            if single or key != "seed":
                found[key, shown(a.get(key)), shown(b.get(key))].add(task)
    rows = [(*each, tuple(sorted(found[each]))) for each in sorted(found)]
    return pd.DataFrame(rows, columns=["key", *_SIDES, "tasks"])


def _differing(a: Row, b: Row) -> list[str]:
    """Where a whole part is another, such as the router, its own keys go without saying."""
    keys = [key for key in a.keys() | b.keys() if a.get(key) != b.get(key)]
    parts = [key.removesuffix("_target_") for key in keys if key.endswith("._target_")]
    keys = [key for key in keys if key != "strategy._target_" or "strategy" not in keys]
    return [
        key for key in keys if not any(key.startswith(part) and key != f"{part}_target_" for part in parts)
    ]


def _differences(comparison: Comparison) -> Table:
    def key(row: Mapping[str, Any]) -> str:
        return f"{_HASHES[row['key']]}: {', '.join(row['tasks'])}" if row["key"] in _HASHES else row["key"]

    def value(side: str) -> Column:
        return Column(side.upper(), lambda row: shortened(row[side], _LONGEST_VALUE), numeric=False)

    columns = [Column("Key", key, numeric=False), *map(value, _SIDES)]
    return Table("differences", "What differs in the configs.", columns, records(comparison.differences))


def _two_runs(comparison: Comparison) -> Table:
    (pair,) = records(comparison.runs)

    def cell(fact: str, side: str) -> str:
        name = f"{fact}_{side}"
        if fact in ("fitness", "score", *COSTS):
            return number("", name, *((amount, "unknown") if fact in COSTS else (exact,))).show(pair)
        return words("", name).show(pair)

    rows = [{"fact": fact} | {side: cell(fact, side) for side in _SIDES} for fact in _FACTS[1:]]
    columns = [words("", "fact"), words("A", "a"), words("B", "b")]
    return Table("runs", "The two results.", columns, [row for row in rows if row["a"] or row["b"]])


def _two_sweeps(comparison: Comparison) -> Iterator[Table]:
    settings, runs, name = comparison.settings, comparison.runs, words("Setting", "setting")
    rates = [number(f"{side.upper()} (%)", f"rate_{side}", percent) for side in _SIDES]
    caption = f"Solve rates on the tasks that both have, and A's less B's with a 95% interval. {TESTED}"
    yield Table("settings", caption, [name, *rates, *DIFFERENCE], records(settings))

    units = [unit for unit in COSTS if (settings[[f"{unit}_a", f"{unit}_b"]] != 0).any(axis=None)]
    spent = [both(UNITS[unit].capitalize(), f"{unit}_a", f"{unit}_b") for unit in units]
    yield Table(
        "costs", "Mean cost per run: A / B.", [name, *spent], records(settings[settings["tasks"] > 0])
    )

    def outcome(side: str) -> Column:
        def show(row: Mapping[str, Any]) -> str:
            status, score = row[f"status_{side}"], number("", f"score_{side}", exact).show(row)
            verdict = "solved" if row[f"accepted_{side}"] else "unsolved" if status == "finished" else status
            return f"{verdict} {score}"

        return Column(side.upper(), show, numeric=False)

    names = [name, words("Task", "task"), number("Seed", "seed", "{:.0f}".format)]
    differ = (runs["accepted_a"] != runs["accepted_b"]) | ((runs["score_a"] - runs["score_b"]).abs() > 0)
    yield Table(
        "runs", "The pairs whose results differ.", [*names, *map(outcome, _SIDES)], records(runs[differ])
    )
    side = Column("In", lambda row: row["side"].upper(), numeric=False)
    caption = "The runs with no partner of their setting, task and seed, or with several."
    yield Table("unmatched", caption, [side, *names], records(comparison.unmatched))

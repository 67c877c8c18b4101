"""The leaderboards. docs/leaderboards.md states the methods."""

import json
import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean

import pandas as pd

from evo.analysis.cautions import OFFLINE, Caution, some
from evo.analysis.credit import EDITED
from evo.analysis.digest import Digest, Row, known_sum
from evo.analysis.document import Block, Notes, Paragraph, to_markdown
from evo.analysis.document.formats import plain
from evo.analysis.finding import find_runs
from evo.analysis.leaderboards.stints import OTHERS, Stint, stints
from evo.analysis.leaderboards.tables import tables
from evo.analysis.result import count
from evo.analysis.statistics.intervals import binomial, unpaired
from evo.core.candidate import printable
from evo.core.paths import expanded

FEWEST_FOR_A_TREND = 6
_RANKED = ("rank", "name", "runs", "tasks", "judged", "wins", "score", "low", "high")
_TREND = ("trend", "trend_low", "trend_high")
_COST = ("calls", "tokens", "usd")
_COLUMNS = {
    "planners": (*_RANKED, *_TREND, *_COST),
    "executors": (*_RANKED, *_TREND, "proposals", "gains", *_COST),
    "reviewers": (*_RANKED, "constant", *_TREND, "ratings", "abstentions", *_COST),
    "testers": ("name", "runs", "tasks", *_COST),
    OTHERS: ("name", "runs", "tasks", *_COST),
}
_COUNTS = ("judged", "wins", "proposals", "gains", "ratings", "abstentions")


@dataclass(frozen=True, eq=False)
class Stats:
    """`planners`, `executors`, `reviewers`, `testers` and `others` are frames, best first."""

    runs: int
    boards: Mapping[str, list[Row]] = field(repr=False)
    cautions: list[Caution] = field(repr=False)

    def __getattr__(self, board: str) -> pd.DataFrame:
        if board not in _COLUMNS:
            raise AttributeError(f"There is no board '{board}'.")
        frame = pd.DataFrame(self.boards[board], columns=_COLUMNS[board])
        return frame.astype({name: float for name in frame if name != "name" and frame[name].isna().any()})

    @property
    def summary(self) -> list[Block]:
        """What `evo stats` prints."""
        made = tables(self.boards)
        extent = Paragraph(f"{count(self.runs, 'run')}{'' if made else ', in which no agent took part'}.")
        return [extent, *made, *([Notes([each.text for each in self.cautions])] if self.cautions else [])]

    def to_json(self) -> str:
        """What `evo stats --json` prints."""
        boards = {name: [plain(row, "score") for row in rows] for name, rows in self.boards.items()}
        cautions = list(map(asdict, self.cautions))
        return json.dumps({"runs": self.runs, **boards, "cautions": cautions}, indent=2, allow_nan=False)

    def _repr_markdown_(self) -> str:
        return to_markdown(self.summary)


def stats(path: str | os.PathLike[str] = "runs") -> Stats:
    """Rank the planners, executors and reviewers of all runs beneath `path`."""
    digests = list(find_runs(expanded(path), keep=True).values())
    served: dict[str, dict[str, list[Stint]]] = {board: defaultdict(list) for board in _COLUMNS}
    for digest in digests:
        for stint in stints(digest):
            served[stint.board][printable(stint.name)].append(stint)
    boards = {board: _ranked(board, agents) for board, agents in served.items()}
    found = [*_unlike(served), *_qualified(digests, boards)]
    return Stats(len(digests), boards, [Caution(*each) for each in found])


def _ranked(board: str, agents: Mapping[str, list[Stint]]) -> list[Row]:
    """By the interval's lower limit, so that a little luck does not beat a long record."""
    rows = [_row(name, each) for name, each in sorted(agents.items())]
    merits = {row["name"]: (round(row["low"], 9), row["score"]) for row in rows if "score" in row}
    for row in rows:
        if merit := merits.get(row["name"]):
            row["rank"] = 1 + sum(other > merit for other in merits.values())
    rows.sort(key=lambda row: row.get("rank", math.inf))
    return [{name: row.get(name) for name in _COLUMNS[board]} for row in rows]


def _row(name: str, served: Sequence[Stint]) -> Row:
    row: Row = {"name": name, "runs": len(served), "tasks": len({each.task for each in served})}
    row |= {key: sum(each.counts[key] for each in served) for key in _COUNTS}
    row |= {key: known_sum(getattr(each, key) for each in served) for key in _COST}
    if served[0].board == "planners" and not row["calls"]:  # Its plans were made in no run that is here.
        row |= {"tokens": None, "usd": None}
    if scores := [each.score for each in served if each.score is not None]:
        row |= zip(("score", "low", "high"), map(float, binomial(scores)), strict=True)
    if passed := [each.passed for each in served if each.passed is not None]:
        row["constant"] = 1 - fmean(passed) * (1 - fmean(passed))
    return row | _trend(served)


def _trend(served: Sequence[Stint]) -> Row:
    dated = sorted((each for each in served if each.started), key=lambda each: each.started or "")
    scores = [each.score for each in dated if each.score is not None]
    if len(scores) < FEWEST_FOR_A_TREND:
        return {}
    half = len(scores) // 2
    return dict(
        zip(_TREND, map(float, unpaired(binomial(scores[half:]), binomial(scores[:half]))), strict=True)
    )


def _unlike(served: Mapping[str, Mapping[str, list[Stint]]]) -> Iterator[tuple[str, str]]:
    def unequal(agents: Mapping[str, list[Stint]]) -> bool:
        met = {frozenset(each.task for each in own if each.score is not None) for own in agents.values()}
        return len(met - {frozenset()}) > 1

    if boards := [board for board, agents in served.items() if unequal(agents)]:
        cause = f"The {some(boards)} met different tasks, so their scores are not comparable."
        yield "unequal_tasks", f"{cause} A sweep gives all the same ones."


def _qualified(digests: Sequence[Digest], boards: Mapping[str, list[Row]]) -> Iterator[tuple[str, str]]:
    runs = [each.run for each in digests]
    if cut := sum(run["status"] != "finished" for run in runs):
        yield "incomplete", f"{count(cut, 'run')} failed or did not finish: no win or loss, but costs count."
    if wishes := sum(each.accepted and _unproven(each.run) for each in digests):
        yield (
            "written_tests",
            f"{count(wishes, 'run')} passed only on the word of model-written tests.",
        )
    if edited := sum((run.get("planner") or "").endswith(EDITED) for run in runs):
        yield (
            "edited_plans",
            f"In {count(edited, 'run')} a person had edited the plan, which counts as its planner's.",
        )
    if any(row["ratings"] and not row["judged"] for row in boards["reviewers"]):
        yield "ungraded", "A reviewer is unranked until hidden tests have graded a patch that it rated."
    if any("not an LLM" in run.get("models", "") for run in runs):
        yield OFFLINE
    if lost := sum(bool(run.get("unconfirmed_tokens")) or run.get("unconfirmed_usd", 0) != 0 for run in runs):
        yield "unconfirmed", f"{count(lost, 'run')} may have cost more: not every call reported its usage."


def _unproven(run: Row) -> bool:
    return run["written_tests"] is not None and run["hidden_passed"] is None

"""A run's digest: the few kilobytes of its journal that statistics need.

It is kept beside the journal, and believed only while the journal is the one that it was made from.
"""

import json
import math
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from evo import journal
from evo.analysis.credit import Credit, cost_of
from evo.analysis.result import Summary
from evo.core import candidate
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation
from evo.journal import Entry
from evo.journal.records import Generation, Header, Proposed

FILE_NAME = "digest.json"
REVISION = 4
"""Raise it with any change to what a digest holds."""
UNITS = {
    "usd": "dollars",
    "tokens": "tokens",
    "model_calls": "model calls",
    "seconds": "seconds",
    "candidates": "candidates",
}
"""The units of cost, with their names in prose."""
COSTS = tuple(UNITS)
OUTCOMES = ("judged", "repeat", "refused")
COLUMNS = {
    "stages": ("stage", "reached", "stopped", "seconds"),
    "tallies": ("generation", "operator", "tier", "model", "proposed", *OUTCOMES, "gained", "tokens", "usd"),
    "calls": ("model", "purpose", "calls", "tokens", "usd"),
    "parts": ("role", "name", "calls", "tokens", "usd"),
    "ratings": ("reviewer", "candidate", "ratings", "hidden_passed"),
}
_SAMPLE = 4096

Row = dict[str, Any]


@dataclass(frozen=True)
class Digest:
    """Plain JSON values. The rows of the tables that `COLUMNS` names are in its order."""

    run: Row
    identity: Row = field(default_factory=dict)
    budget: Row | None = None
    """`None` until the run has ended."""
    generations: list[Row] = field(default_factory=list)
    stages: list[list[Any]] = field(default_factory=list)
    tallies: list[list[Any]] = field(default_factory=list)
    calls: list[list[Any]] = field(default_factory=list)
    parts: list[list[Any]] = field(default_factory=list)
    ratings: list[list[Any]] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    """Of the patch that was handed in."""

    def rows(self, table: str) -> list[Row]:
        """The rows of a table, with the names of its columns."""
        return [dict(zip(COLUMNS[table], row, strict=True)) for row in getattr(self, table)]

    @property
    def accepted(self) -> bool:
        """Solved, and not refuted. Hidden tests grade only a run that comes to its end."""
        run = self.run
        return run["status"] == "finished" and run["solved"] and run["hidden_passed"] is not False

    @property
    def plan_only(self) -> bool:
        """Whether it was asked for no patch, and so can neither solve its task nor fail to."""
        return bool(self.identity.get("plan.only")) or self.run.get("stop_reason") == "planned"


def stored(folder: Path) -> Digest | None:
    """The digest in `folder`, unless it is missing, damaged, or not of the journal as it is now."""
    with suppress(OSError, ValueError, TypeError):
        stamp, fields = json.loads((folder / FILE_NAME).read_bytes())
        if stamp == _stamp(folder):
            return Digest(**fields)
    return None


def distil(folder: Path, *, keep: bool = False) -> Digest:
    """Read the journal in `folder`; with `keep`, store the digest. A damaged journal gives a failed run."""
    reader = _Reader(folder)
    try:
        stamp = _stamp(folder)
        for entry in journal.read(folder):
            reader(entry)
    except InputError as error:
        return reader.digest(damage=str(error))
    except OSError as error:
        return reader.digest(damage=f"Cannot read its journal: {error.strerror}.")
    except (LookupError, ValueError, TypeError, AttributeError):
        return reader.digest(damage="Its journal holds a record that evo cannot read.")
    digest = reader.digest()
    # A run that has not begun may yet be refused, and must then leave its folder empty.
    if keep and (digest.generations or digest.budget):
        with suppress(OSError):  # It only saves time, and half of one is not believed.
            (folder / FILE_NAME).unlink(missing_ok=True)  # It could be a link that came with a clone.
            (folder / FILE_NAME).write_text(json.dumps([stamp, vars(digest)], separators=(",", ":")))
    return digest


def _stamp(folder: Path) -> list[int]:
    """A journal only grows, and begins with its run's id. Unlike a file's time, this survives a copy."""
    with (folder / journal.FILE_NAME).open("rb", buffering=0) as file:
        head, size = file.read(_SAMPLE), file.seek(0, os.SEEK_END)
        return [REVISION, size, zlib.crc32(head + os.pread(file.fileno(), _SAMPLE, max(size - _SAMPLE, 0)))]


class _Reader:
    """Follows a journal. What a raised budget writes anew, it keeps once."""

    def __init__(self, folder: Path) -> None:
        self.summary = Summary(folder)
        self.generations: dict[int, Row] = {}
        self.proposals: dict[int, Row] = {}
        self.credit = Credit()
        self.rejecters: dict[str, str] = {}
        """The stage that rejected a candidate, by the key of its evaluation."""
        self.stage_seconds: defaultdict[str, float] = defaultdict(float)
        self.to_solve: Row | None = None

    def __call__(self, entry: Entry) -> None:
        self.summary(entry)
        self.credit(entry)
        data = entry.data
        if entry.holds(Evaluation):
            if data["rejected"]:
                self.rejecters[entry.key] = data["stage"]
            for stage, seconds in data.get("seconds", {}).items():
                self.stage_seconds[stage] += seconds
        elif entry.holds(Proposed):
            self.proposals[data["index"]] = proposal = {name: data[name] for name in _OF_A_PROPOSAL}
            if _passes(proposal):
                self._note_solution(data["index"] + 1, entry.seconds)
        elif entry.holds(Generation):
            row = {name: data[name] for name in _OF_A_GENERATION}
            self.generations[data["generation"]] = row | {"seconds": entry.seconds} | data["metrics"]
            if not data["candidates"] and data["fitness"] == 1:
                self._note_solution(0, entry.seconds)

    def _note_solution(self, candidates: int, seconds: float) -> None:
        """Later proposals that happened to be answered sooner do not count, so timing changes no cost."""
        if self.to_solve is None:
            bills = [bill for bill in self.credit.bills if bill.index < candidates]
            self.to_solve = cost_of(bills) | {"seconds": seconds, "candidates": candidates}

    def digest(self, damage: str | None = None) -> Digest:
        header, ending = self.summary.header, None if damage else self.summary.ending
        run = asdict(self.summary.spent) | cost_of(self.credit.bills) | {"status": "unfinished"}
        run["usd"] = None if run["unconfirmed_usd"] is None else run["usd"]
        run["passing"] = sum(map(_passes, self.proposals.values()))
        run["start_score"] = self.generations.get(0, {}).get("score")
        run |= {"planner": self.credit.planner, "actions": self.credit.actions}
        self._forget_uncounted_tokens()
        if header:
            run |= {
                name: getattr(header, name)
                for name in ("task", "strategy", "models", "seed", "tags", "search", "started")
            }
        if ending:
            run |= {
                name: getattr(ending, name) for name in ("stop_reason", "solved", "hidden_passed", "error")
            }
            run |= {name: getattr(ending.best, name) for name in _OF_THE_BEST}
            run["confidence"] = ending.confidence
            run["written_tests"] = None if ending.written_tests is None else len(ending.written_tests)
            run["status"] = {"error": "failed", "interrupted": "unfinished"}.get(
                ending.stop_reason, "finished"
            )
            if ending.solved:
                run |= {f"{cost}_to_solve": (self.to_solve or run)[cost] for cost in COSTS}
        if damage:
            run |= {"status": "failed", "error": damage}
        identity = header.identity if header else {}
        writers = {each["model"] for each in self.proposals.values() if each["model"]}
        return Digest(
            run=run,
            identity=identity,
            budget=ending.budget if ending else None,
            generations=list(self.generations.values()),
            stages=self._stages(header) if header else [],
            tallies=self._tallies(),
            calls=self._calls(),
            parts=self.credit.parts(identity, writers),
            ratings=list(self.credit.ratings(ending, regraded=self.summary.regraded is not None)),
            authors=list(ending.finalists[0].authors) if ending and ending.finalists else [],
        )

    def _forget_uncounted_tokens(self) -> None:
        """The journal's sums take the tokens of a program that counts none as 0."""
        uncounted = {bill.index for bill in self.credit.bills if bill.usage and not bill.counted}
        for index in uncounted & self.proposals.keys():
            self.proposals[index]["tokens"] = None
        first = min(uncounted & self.proposals.keys(), default=math.inf)
        for row in self.generations.values():
            if row["candidates"] > first:
                row["tokens"] = None

    def _stages(self, header: Header) -> list[list[Any]]:
        stopped = Counter(map(self._stopped_at, self.proposals.values()))
        keys = (key.split(".") for key in header.identity)
        cascade = [key[1] for key in keys if key[0] == "cascade" and key[2:] == ["_target_"]]
        cascade = [name for name in cascade if header.identity.get(f"cascade.{name}.enabled", True)]
        rows, reached = [], len(self.proposals)
        for stage in ("apply", "repeat", *cascade):
            rows.append([stage, reached, stopped[stage], self.stage_seconds.get(stage)])
            reached -= stopped[stage]
        return rows

    def _stopped_at(self, proposal: Row) -> str | None:
        if proposal["outcome"] != "judged":
            return "apply" if proposal["outcome"] == "refused" else "repeat"
        return self.rejecters.get(candidate.digest(proposal["candidate"])) if proposal["reason"] else None

    def _tallies(self) -> list[list[Any]]:
        groups = defaultdict(list)
        for each in self.proposals.values():
            groups[each["generation"], each["operator"], each["tier"], each["model"]].append(each)
        return [[*key, *_tally(group)] for key, group in groups.items()]

    def _calls(self) -> list[list[Any]]:
        groups = defaultdict(list)
        for bill in self.credit.bills:
            groups[bill.model, bill.purpose].append(bill)
        return [[*key, *cost_of(groups[key]).values()] for key in sorted(groups)]


_OF_THE_BEST = ("fitness", "tests_passed", "tests_total", "score")
_OF_A_GENERATION = ("generation", "candidates", "tokens", "usd", *_OF_THE_BEST)
_OF_A_PROPOSAL = (
    *("generation", "operator", "tier", "model", "outcome", "reason"),
    *("candidate", "fitness", "gained", "tokens", "usd"),
)


def _passes(proposal: Row) -> bool:
    return proposal["fitness"] == 1 and not proposal["reason"]


def _tally(proposals: list[Row]) -> list[float | None]:
    outcomes = [each["outcome"] for each in proposals]
    sums = [known_sum(each[name] for each in proposals) for name in ("gained", "tokens", "usd")]
    return [len(proposals), *map(outcomes.count, OUTCOMES), *sums]


def known_sum(amounts: Iterable[float | None]) -> float | None:
    """Unknown, if any part is."""
    parts = list(amounts)
    return None if None in parts else sum(filter(None, parts))

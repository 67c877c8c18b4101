"""Making a run's digest from its journal, at once or while that grows."""

import math
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evo import journal
from evo.analysis.credit import Credit, cost_of
from evo.analysis.digest import COSTS, OUTCOMES, Digest, Row, known_sum, stamp, store
from evo.analysis.result import Summary
from evo.core import candidate
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation
from evo.core.stages import running_order
from evo.journal import Entry
from evo.journal.records import CUT_SHORT, Answer, Ending, Generation, Header, Minimised, Proposed, Question
from evo.journal.team import Consulted


def distil(folder: Path, *, keep: bool = False) -> Digest:
    """Read the journal in `folder`; with `keep`, store the digest. A damaged journal gives a failed run."""
    return Still(folder).catch_up(keep=keep)


class Still:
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
        self.question: Row | None = None
        self.sources: dict[str, str] = {}
        """The candidate from which another was minimised."""
        self._end = 0

    def catch_up(self, *, keep: bool = False) -> Digest:
        """The digest, once what has been added to the journal is read."""
        folder = self.summary.folder
        try:
            as_it_was = stamp(folder)
            for entry, end in journal.read_on(folder, self._end):
                self._take(entry)
                self._end = end
        except InputError as error:
            return self._digest(damage=str(error))
        except OSError as error:
            return self._digest(damage=f"Cannot read its journal: {error.strerror}.")
        except (LookupError, ValueError, TypeError, AttributeError):
            return self._digest(damage="Its journal holds a record that evo cannot read.")
        digest = self._digest()
        # A run that has not begun may yet be refused, and must then leave its folder empty.
        if keep and (digest.generations or digest.budget):
            store(folder, as_it_was, digest)
        return digest

    def _take(self, entry: Entry) -> None:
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
        else:
            self._note_aside(entry)

    def _note_aside(self, entry: Entry) -> None:
        if entry.holds(Minimised):
            self.sources[entry.data["smallest"]] = entry.data["winner"]
        elif entry.holds(Question):
            self.question = {"key": entry.key, **entry.data}
        elif _settles(entry):
            self.question = None

    def _note_solution(self, candidates: int, seconds: float) -> None:
        """Later proposals that happened to be answered sooner do not count, so timing changes no cost."""
        if self.to_solve is None:
            bills = [bill for bill in self.credit.bills if bill.index < candidates]
            self.to_solve = cost_of(bills) | {"seconds": seconds, "candidates": candidates}

    def _digest(self, damage: str | None = None) -> Digest:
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
            winner=self.sources.get(ending.best.id, ending.best.id) if ending else None,
            verdict=result.verdict if ending and (result := self.summary.result) else None,
            question=self.question,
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
        rows, reached = [], len(self.proposals)
        for stage in ("apply", "repeat", *running_order(header.identity)):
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


def _settles(entry: Entry) -> bool:
    """Whether no question is open after `entry`. A resume asks again what a stopped run had asked."""
    if entry.holds(Ending):
        return entry.data["stop_reason"] not in CUT_SHORT
    return entry.holds(Answer) or entry.holds(Consulted)


def _passes(proposal: Row) -> bool:
    return proposal["fitness"] == 1 and not proposal["reason"]


def _tally(proposals: list[Row]) -> list[float | None]:
    outcomes = [each["outcome"] for each in proposals]
    sums = [known_sum(each[name] for each in proposals) for name in ("gained", "tokens", "usd")]
    return [len(proposals), *map(outcomes.count, OUTCOMES), *sums]

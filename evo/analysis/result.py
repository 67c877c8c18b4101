"""A run's result, as a view of its journal."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from evo.core.candidate import decode
from evo.journal import Entry, Ledger, read
from evo.journal.debates import Adjourned
from evo.journal.records import Best, Ending, Finalist, Header, Proposed, StopReason

FORMAT = 1
REGRADE = "regrade"
"""The place in the journal of an ending that `evo grade` has added."""
BY_HAND = "by hand"
"""The place of what a person added after the run, such as a pick. It is no part of the result."""


@dataclass(frozen=True)
class Spent:
    """What a run cost. Dollars are `None` when a model's price is unknown."""

    candidates: int
    model_calls: int
    evaluations: int
    tokens: int
    usd: float | None
    seconds: float
    unconfirmed_tokens: int
    """The worst case of the calls that were sent and never answered. It counts against the budget."""
    unconfirmed_usd: float | None


@dataclass(frozen=True)
class Result:
    """What result.json holds, and the folder in which it is."""

    task: str
    strategy: str
    models: str
    seed: int
    stop_reason: StopReason
    solved: bool
    """The tests that count pass, confirmed in a new process on a new copy."""
    hidden_passed: bool | None
    """The hidden tests' grade of the chosen patch; `None` without hidden tests, or before the run's end."""
    best: Best
    spent: Spent
    sandbox: str
    flaky: tuple[str, ...]
    """Tests that were set aside, because they both pass and fail on the unpatched code."""
    skipped: tuple[str, ...]
    """Tests that are skipped or expected to fail on the unpatched code, and so guard nothing."""
    error: str | None
    folder: Path
    finalists: tuple[Finalist, ...] = ()
    """The patch that was handed in, and then those that did as well."""
    confidence: float | None = None
    """The reviewers' mean rating of the patch, from 0 to 1, if they were asked."""
    written_tests: tuple[str, ...] | None = None
    """For a wish with no failing test: the files of model-written tests that it was held to."""
    degraded: tuple[str, ...] = ()
    """Why a debate was less than was asked for, if it was: a member failed, or the budget ran out."""

    @property
    def patch(self) -> str:
        """The text of best.patch; empty if nothing beat the start."""
        return decode((self.folder / "best.patch").read_bytes())

    @property
    def accepted(self) -> bool:
        """Solved, and not refuted by hidden tests."""
        return self.solved and self.hidden_passed is not False

    @property
    def verdict(self) -> str:
        """The result in a sentence or two."""
        return " ".join([self._outcome, "Degraded:", *self.degraded]) if self.degraded else self._outcome

    @property
    def _outcome(self) -> str:
        best = self.best
        tests = f"{best.tests_passed} of {best.tests_total} tests pass"
        tests += "" if best.score is None else f", and the score is {best.score:g}"
        why = _STOPPED[self.stop_reason]
        if self.stop_reason == "planned":
            return why
        if self.written_tests == ():
            none = "No model wrote a sound one that fails on the code as it is."
            return f"Not solved: no test shows the goal. {none if self.stop_reason == 'exhausted' else why}"
        note = (
            f" The tests of the goal, in {self.written_tests[0]}, are model-written."
            if self.written_tests
            else ""
        )
        if not self.solved:
            return f"Not solved: {tests}. {why}{note}"
        return f"{_HIDDEN[self.hidden_passed]}: {tests}.{note}"

    def objection(self, least: float | None) -> str | None:
        """Why `ci=true` does not let it pass, given the `least` confidence of the reviewers; or `None`."""
        if not self.accepted:
            return None if self.stop_reason == "planned" else "No patch was accepted."
        if not self.patch:
            return "No patch beat the unpatched code."
        if least and self.confidence is None:
            return "No reviewer rated the patch. Raise the budget, or set review.min_confidence=0."
        if least and self.confidence is not None and self.confidence < least:
            return f"The reviewers' confidence is {self.confidence:.2f}. review.min_confidence is {least:g}."
        return None

    @property
    def cost(self) -> str:
        """What was spent, in a line."""
        spent = self.spent
        parts = [count(spent.candidates, "candidate"), count(spent.evaluations, "evaluation")]
        if spent.model_calls:
            parts.append(count(spent.model_calls, "model call"))
        if spent.tokens:
            parts.append(count(spent.tokens, "token"))
        parts += [dollars(spent.usd), f"{spent.seconds:.1f} s"]
        if spent.unconfirmed_tokens or spent.unconfirmed_usd:
            parts.append(
                f"unconfirmed: {spent.unconfirmed_tokens:,} tokens, {dollars(spent.unconfirmed_usd)}"
            )
        return " · ".join(parts)

    def to_json(self) -> str:
        """The text of result.json."""
        fields = {name: value for name, value in asdict(self).items() if name != "folder"}
        return json.dumps({"format": FORMAT, **fields}, indent=2) + "\n"


_HIDDEN = {
    None: "Solved",
    True: "Solved, hidden tests included",
    False: "Solved on the visible tests, but hidden tests fail",
}
_STOPPED: dict[StopReason, str] = {
    "solved": "A pass did not hold when it was run again.",
    "candidates": "The budget of candidates is used up.",
    "usd": "The next call could have passed the budget of dollars.",
    "tokens": "The next call could have passed the budget of tokens.",
    "minutes": "The budget of minutes is used up.",
    "exhausted": "There was nothing left to try.",
    "planned": "Planned. No patch was asked for.",
    "interrupted": "The run was interrupted.",
    "error": "The run stopped on an error.",
}


def count(number: int, noun: str) -> str:
    """So many of `noun`, in words."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(usd: float | None) -> str:
    """A sum of money for people to read."""
    return "cost unknown" if usd is None else f"${usd:.4f}" if 0 < usd < 1 else f"${usd:.2f}"


class Summary:
    """Follows a journal, and keeps what a result is made of."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ledger = Ledger()
        self.header: Header | None = None
        self.ending: Ending | None = None
        """The last record, if that is an ending."""
        self.regraded: Ending | None = None
        """The last ending that `evo grade` has added."""
        self.refusals = 0
        self.last_refusal = ""
        self._seconds = 0.0
        self._degraded: tuple[str, ...] = ()

    def read(self) -> "Summary":
        """Take in the journal in its folder, as far as that is written."""
        for entry in read(self.folder):
            self(entry)
        return self

    def __call__(self, entry: Entry) -> None:
        if entry.place == BY_HAND:
            return
        self.ledger(entry)
        self.ending = entry.parse(Ending) if entry.holds(Ending) else None
        if entry.place == REGRADE:
            self.regraded = self.ending
            return
        self._seconds = entry.seconds
        if entry.holds(Header):
            self.header = entry.parse(Header)
        elif entry.holds(Adjourned):
            self._degraded = entry.parse(Adjourned).degraded
        elif entry.holds(Proposed) and entry.data["outcome"] == "refused":
            self.refusals += 1
            self.last_refusal = entry.data["reason"]

    @property
    def spent(self) -> Spent:
        """What the run has cost so far."""
        ledger, lost = self.ledger, self.ledger.unconfirmed
        return Spent(
            candidates=ledger.candidates,
            model_calls=ledger.model_calls,
            evaluations=ledger.evaluations,
            tokens=ledger.billed.tokens,
            usd=ledger.billed.usd,
            seconds=self._seconds,
            unconfirmed_tokens=lost.tokens,
            unconfirmed_usd=lost.usd,
        )

    @property
    def result(self) -> Result | None:
        """`None` while the run is going on, or if it was killed."""
        header, ending = self.header, self.ending
        if header is None or ending is None:
            return None
        verdict = {name: value for name, value in vars(ending).items() if name != "budget"}
        names = header.task, header.strategy, header.models, header.seed
        spent = self.spent
        if spent.unconfirmed_usd is None:  # Nothing bounds a call that was lost, such as an agent's turn.
            spent = replace(spent, usd=None)
        return Result(*names, **verdict, spent=spent, folder=self.folder, degraded=self._degraded)

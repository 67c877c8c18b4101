"""The records that every run writes. Their names and fields are journal format 1."""

from dataclasses import dataclass
from typing import Any, Literal

from evo.core.evaluation import Evaluation
from evo.core.model import Hunks, Reply, Request, Usage
from evo.core.report import Suspect
from evo.voting import Ballot

Outcome = Literal["judged", "repeat", "refused"]
StopReason = Literal[
    "solved", "candidates", "usd", "tokens", "minutes", "exhausted", "planned", "interrupted", "error"
]
CUT_SHORT: tuple[StopReason, ...] = ("interrupted", "error")
"""After these a run has more to do, also with the same budget."""
SCREEN = "screen"
"""The place of a proposal's first evaluation. It reads no other back, or a smaller budget could sway it."""


@dataclass(frozen=True)
class Header:
    """The first record: what the run is."""

    format: int
    id: str
    """Tells this run from any other, also from one with the same keys."""
    task: str
    strategy: str
    models: str
    seed: int
    identity: dict[str, Any]
    """Every key and hash that affects the result. A resume must match it."""
    versions: dict[str, str]
    search: int = 1
    """The revision of evo's search. Another one would not ask for the replies that this run has bought."""
    tags: tuple[str, ...] = ()
    """The task's."""
    started: str | None = None
    """When the run was first started: UTC, in ISO 8601."""


@dataclass(frozen=True)
class Reservation:
    """A call is about to be sent. Until a `Call` or a `Release` follows, it counts at its worst case."""

    worst_case: Usage
    model: str | None = None


@dataclass(frozen=True)
class Release:
    """The call of the `Reservation` with the same key failed without being billed."""

    reason: str


@dataclass(frozen=True)
class Call:
    """A finished model call."""

    model: str
    request: Request
    reply: Reply
    reservation: str | None = None
    """The key of the `Reservation` that it settles."""


@dataclass(frozen=True)
class Edit:
    """What an agent made of its model's replies, so that a replay needs no prompt."""

    replies: tuple[Reply, ...]
    hunks: Hunks = ()
    refusal: str | None = None
    exhausted: bool = False


@dataclass(frozen=True)
class Fingerprint:
    """What a candidate has in common with its repeats."""

    value: str


@dataclass(frozen=True)
class Localisation:
    """The lines most likely at fault for one failure of one candidate."""

    suspects: tuple[Suspect, ...]


@dataclass(frozen=True)
class Proposed:
    """A proposal, as it was taken in."""

    index: int
    generation: int
    operator: str
    parents: tuple[str, ...]
    tier: str | None
    model: str | None
    outcome: Outcome
    reason: str | None
    """Why it was refused, or rejected by the cascade."""
    candidate: str | None
    diff: str
    """Against the first parent."""
    fitness: float | None
    score: float | None
    gained: bool
    """Whether it beat its parent."""
    tokens: int
    usd: float | None


@dataclass(frozen=True)
class Generation:
    """The search after a window of proposals. Costs sum those so far and the talk before them."""

    generation: int
    candidates: int
    tokens: int
    usd: float | None
    fitness: float
    """Of the best candidate so far, as are the next three."""
    tests_passed: int
    tests_total: int
    score: float | None
    metrics: dict[str, float]
    """What the strategy reports of itself, such as coverage."""


@dataclass(frozen=True)
class Planned:
    """The plan that the search was given."""

    author: str | None
    text: str


@dataclass(frozen=True)
class Tryout:
    """What came of running model-written tests on the unpatched code."""

    flaw: str | None
    """Why they are of no use; `None` if some of them fail as they should."""


@dataclass(frozen=True)
class Rating:
    """What one reviewer made of one candidate. The call behind it has the same place."""

    reviewer: str
    candidate: str
    ratings: dict[str, float]
    """From 0 to 1, by criterion; empty if it abstained."""


@dataclass(frozen=True)
class Vote:
    """The reviewers' verdict on the finalists."""

    ballots: tuple[Ballot, ...]
    points: dict[str, float]
    winner: str


@dataclass(frozen=True)
class Poll(Vote):
    """The same for plans, each under its author's name."""


@dataclass(frozen=True)
class Question:
    """What a person is asked. The `Answer` has the same place, and this record's digest as its key."""

    text: str
    detail: str = ""
    """What they need to see, such as a diff."""
    ticket: str | None = None
    """The ticket whose merge it asks for, if it does."""


@dataclass(frozen=True)
class Answer:
    """What the person said."""

    text: str


@dataclass(frozen=True)
class Minimised:
    """The candidate `smallest` is what was left of `winner` once its needless hunks were dropped."""

    winner: str
    smallest: str


@dataclass(frozen=True)
class Grade:
    """The hidden tests' verdict on the chosen patch, or later on a rated one. Its key is the id's digest."""

    passed: bool
    failing: tuple[str, ...]


@dataclass(frozen=True)
class Best:
    """The candidate that a run hands in."""

    id: str
    fitness: float
    tests_passed: int
    tests_total: int
    score: float | None
    failing: tuple[str, ...]

    @classmethod
    def of(cls, candidate: str, found: Evaluation) -> "Best":
        """The candidate with that id, as it was evaluated."""
        failing = tuple(sorted(found.failing))
        return cls(candidate, found.fitness, found.tests_passed, found.tests_total, found.score, failing)


@dataclass(frozen=True)
class Finalist:
    """A candidate that did as well as the one handed in. The run's folder has finalists/ID.patch."""

    id: str
    authors: tuple[str, ...]
    size: int
    confidence: float | None
    """The reviewers' mean rating, from 0 to 1."""


@dataclass(frozen=True)
class Ending:
    """The run stopped. A resume or a new grade adds another, and the last one holds."""

    stop_reason: StopReason
    solved: bool
    hidden_passed: bool | None
    best: Best
    sandbox: str
    flaky: tuple[str, ...]
    skipped: tuple[str, ...]
    error: str | None
    budget: dict[str, float | None]
    finalists: tuple[Finalist, ...] = ()
    """The one handed in comes first. Empty if nothing beat the start."""
    confidence: float | None = None
    """The reviewers' mean rating of the patch, from 0 to 1, if they were asked."""
    written_tests: tuple[str, ...] | None = None
    """For a wish with no failing test: the files of model-written tests that it was held to."""

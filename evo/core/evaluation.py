"""Evaluations, and the order that they put candidates in."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from evo.core.candidate import Candidate
from evo.core.report import Failure, Finding


@dataclass(frozen=True)
class Evaluation:
    """What the cascade found out about a candidate. Each stage adds its part."""

    stage: str = ""
    """The last stage that ran."""
    rejected: str | None = None
    """Why the cascade stopped early. A rejected candidate never becomes an elite."""
    findings: tuple[Finding, ...] = ()
    """The lint findings that the patch adds."""
    fitness: float = 0.0
    """The share of the tests that pass, with partial credit for fewer build errors."""
    tests_passed: int = 0
    tests_total: int = 0
    failing: frozenset[str] = frozenset()
    """Every test that counts and does not pass, and every build error."""
    failures: Mapping[str, Failure] = field(default_factory=dict)
    """What went wrong, for a bounded sample of `failing`."""
    score: float | None = None
    measures: Mapping[str, float] = field(default_factory=dict)
    """The other numbers that the task's `score` command printed."""
    provisional: bool = False
    """The tests took the shortcut. `Run.in_full` puts that to a full run."""
    at_best: bool = False
    """Only the tests that failed at the start ran, and the others are taken to pass."""
    seconds: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """How long each stage took. It is for reports: no search may depend on it."""

    @property
    def passed(self) -> bool:
        """Whether every test that counts ran and passed."""
        return self.rejected is None and self.tests_total > 0 and not self.failing

    @property
    def merit(self) -> tuple[float, float]:
        """Tests, then score: the part of the order that no vote can change."""
        return (-1.0 if self.rejected else self.fitness, -math.inf if self.score is None else self.score)


@dataclass(frozen=True)
class Descent:
    """How a proposal came about, which tells the judge what shortcut it can take."""

    parent: Evaluation
    index: int
    """Its place in the launch order."""


@dataclass(frozen=True)
class Scored:
    """A candidate with its evaluation."""

    candidate: Candidate
    evaluation: Evaluation
    size: int
    """Lines added plus lines removed."""
    authors: frozenset[str] = frozenset()
    """The models that wrote any part of it."""

    @property
    def id(self) -> str:
        """The candidate's id."""
        return self.candidate.id

    @property
    def rank(self) -> tuple[float, float, int]:
        """Higher is better: tests, then score, then the smaller patch."""
        return (*self.evaluation.merit, -self.size)

    def beats(self, other: "Scored") -> bool:
        """Whether it does better on the tests or the score. Being smaller is not enough."""
        return self.evaluation.merit > other.evaluation.merit

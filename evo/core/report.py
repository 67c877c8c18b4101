"""What test runners and linters found, before it is held against a task."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

COMMAND = "(test command)"
"""The test that stands for the exit status, when no single test accounts for it."""


class Line(NamedTuple):
    """A line of a file in the repository, counted from 1."""

    path: str
    number: int


@dataclass(frozen=True)
class Failure:
    """Why a test failed or did not build. It holds no temporary path, address or duration."""

    message: str
    frames: tuple[Line, ...] = ()
    """The lines of the repository that the error names, the innermost last."""


@dataclass(frozen=True)
class Report:
    """One run of the test command. A test that did not report is in none of these."""

    passed: frozenset[str] = frozenset()
    failed: Mapping[str, Failure] = field(default_factory=dict)
    skipped: frozenset[str] = frozenset()
    unbuilt: Mapping[str, tuple[Failure, ...]] = field(default_factory=dict)
    """Errors of import or compilation, by the prefix of the test ids that they keep from running."""
    coverage: Mapping[str, frozenset[Line]] = field(default_factory=dict)
    """The lines that each test ran, when tracing was asked for. Those run at import are under ``""``."""
    timed_out: bool = False
    hung: bool = False
    """A single test was stopped at its own time limit."""
    slowest: float = 0.0
    """Seconds taken by the slowest test that came to its end, where the runner can tell."""


@dataclass(frozen=True)
class Finding:
    """One complaint of a linter."""

    line: Line
    message: str
    fatal: bool = False
    """The code cannot be right, so there is no need to test it."""


@dataclass(frozen=True)
class Suspect:
    """A line that may hold the fault."""

    line: Line
    weight: float
    """Above 0 and at most 1; the likelier, the higher."""

"""Measures: the axes along which the archive keeps patches that differ."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Annotated, Literal

from annotated_types import Interval

from evo.core.candidate import digest
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation, Scored

MeasureName = Literal["tests", "symptoms", "size", "files"]

TEST_GROUPS = 8
"""The tests that fail at the start are split into at most this many groups, so that the grid is finite."""
SYMPTOM_BINS = 15
_LINE_NUMBER = re.compile(r":\d+")


@dataclass(frozen=True)
class Measure:
    """One axis: `bin` gives a candidate's position among `labels`."""

    name: str
    labels: tuple[str, ...]
    bin: Callable[[Scored], int]


@dataclass(frozen=True)
class Range:
    """A measure that the task's `score` command prints under `name`, cut into equal bins."""

    name: str
    low: float
    high: float
    bins: Annotated[int, Interval(ge=1, le=1000)] = 8


def measures_for(wanted: Sequence[MeasureName | Range], start: Scored) -> tuple[Measure, ...]:
    """The measures that `wanted` names, for a search from `start`."""
    names = [each if isinstance(each, str) else each.name for each in wanted]
    if len(set(names)) < len(names):
        raise InputError(f"strategy.measures names a measure twice: {', '.join(names)}. Keep one of each.")
    built_in = {
        "tests": _tests(sorted(start.evaluation.failing)),
        "symptoms": _symptoms(start.evaluation),
        "size": _steps("size", (2, 4, 8, 16, 64), lambda scored: scored.size),
        "files": _steps("files", (1, 2, 4), lambda scored: len(scored.candidate.changes)),
    }
    return tuple(built_in[each] if isinstance(each, str) else _range(each, start) for each in wanted)


def _tests(targets: Sequence[str]) -> Measure:
    """Which tests a patch mends: one bit for each group, set when any test of the group passes."""
    count = min(len(targets), TEST_GROUPS)
    # Neighbours in sorted order share a file or a class, and so most often a fault.
    groups = [set(targets[i * len(targets) // count : (i + 1) * len(targets) // count]) for i in range(count)]

    def mended(scored: Scored) -> int:
        return sum(1 << i for i, group in enumerate(groups) if not group <= scored.evaluation.failing)

    labels = ("".join("●" if bits >> i & 1 else "○" for i in range(count)) for bits in range(1 << count))
    return Measure("tests", tuple(label or "all" for label in labels), mended)


def _symptoms(start: Evaluation) -> Measure:
    """How the tests fail, where that differs from the start. Often nothing else shows of half a fix."""
    known = _messages(start)

    def position(scored: Scored) -> int:
        now, broken = _messages(scored.evaluation), scored.evaluation.failing - start.failing
        changed = {test: message for test, message in now.items() if known.get(test, message) != message}
        return 1 + int(digest([changed, broken]), 16) % SYMPTOM_BINS if changed or broken else 0

    return Measure("symptoms", ("same", *ascii_uppercase[:SYMPTOM_BINS]), position)


def _messages(evaluation: Evaluation) -> dict[str, str]:
    return {test: _LINE_NUMBER.sub("", failure.message) for test, failure in evaluation.failures.items()}


def _steps(name: str, tops: Sequence[int], value: Callable[[Scored], int]) -> Measure:
    labels = (*(f"≤{top}" for top in tops), f">{tops[-1]}")
    return Measure(name, labels, lambda scored: bisect_left(tops, value(scored)))


def _range(spec: Range, start: Scored) -> Measure:
    if spec.high <= spec.low:
        raise InputError(f"strategy.measures: '{spec.name}' needs a `high` above its `low`.")
    if start.evaluation.passed and spec.name not in start.evaluation.measures:
        raise InputError(f"strategy.measures: the task's `score` command prints no number '{spec.name}'.")
    width = (spec.high - spec.low) / spec.bins

    def position(scored: Scored) -> int:
        value = min(max(scored.evaluation.measures.get(spec.name, spec.low), spec.low), spec.high)
        return min(int((value - spec.low) / width), spec.bins - 1)

    return Measure(spec.name, tuple(f"{spec.low + i * width:g}" for i in range(spec.bins)), position)

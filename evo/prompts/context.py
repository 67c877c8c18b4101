"""Choosing the code that a prompt shows, within a budget."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from evo.core.candidate import Files
from evo.core.report import Line, Suspect
from evo.edits import functions, split_lines

LONG_FUNCTION = 80
MARGIN = 12
HEAD = 15


@dataclass(frozen=True)
class Excerpt:
    """Parts of one file, exactly as they are, in order."""

    path: str
    parts: tuple[str, ...]
    whole: bool


def excerpts(files: Files, suspects: Sequence[Suspect], characters: int, rng: Random) -> list[Excerpt]:
    """The code around the likeliest suspects; then, while there is room, their imports and whole files."""
    lines = {path: split_lines(files[path]) for path in dict.fromkeys(each.line.path for each in suspects)}
    shown: dict[str, set[int]] = {}
    for path, span in _by_priority(files, suspects, lines, rng):
        new = set(span) - shown.get(path, set())
        cost = sum(len(lines[path][number - 1]) for number in new)
        if cost <= characters and (new or not lines[path]):
            characters -= cost
            shown.setdefault(path, set()).update(new)
    return [
        Excerpt(path, _parts(lines[path], numbers), whole=len(numbers) == len(lines[path]))
        for path, numbers in sorted(shown.items())
    ]


def around(files: Files, line: Line) -> range:
    """The lines of the innermost function that holds `line`; its neighbours if that is long or missing."""
    text = files[line.path]
    holders = [each for each in functions(line.path, text) if each.start <= line.number <= each.end]
    if holders and (inner := max(holders, key=lambda each: each.start)).end - inner.start < LONG_FUNCTION:
        return range(inner.start, inner.end + 1)
    last = text.count("\n") + (not text.endswith("\n") and bool(text))
    return range(max(1, line.number - MARGIN), min(last, line.number + MARGIN) + 1)


def _by_priority(
    files: Files, suspects: Sequence[Suspect], lines: dict[str, list[str]], rng: Random
) -> Iterator[tuple[str, Iterable[int]]]:
    weights: dict[tuple[str, range], float] = {}
    for suspect in suspects:
        weights.setdefault((suspect.line.path, around(files, suspect.line)), suspect.weight)
    # The noise lets a fault that ranks just outside the budget be shown on a later try.
    regions = sorted(weights, key=lambda region: weights[region] * rng.uniform(0.3, 1), reverse=True)
    for path, span in regions:
        yield path, [*_headers(lines[path], span.start), *span]
    paths = list(dict.fromkeys(path for path, _ in regions))[:3]
    for path in paths:
        yield path, range(1, len(lines[path]) + 1)
    for path in paths:
        yield path, range(1, min(HEAD, len(lines[path])) + 1)


_OPENS_A_SCOPE = re.compile(r"\s*(export |pub |async )*(class|def|impl|fn|func|function)\b")


def _headers(lines: Sequence[str], number: int) -> Iterator[int]:
    """The lines that open the classes and functions around line `number`."""
    depth = _indent(lines[number - 1]) if number <= len(lines) else 0
    while depth and (number := number - 1):
        if _OPENS_A_SCOPE.match(line := lines[number - 1]) and _indent(line) < depth:
            depth = _indent(line)
            yield number


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _parts(lines: Sequence[str], numbers: set[int]) -> tuple[str, ...]:
    parts: list[str] = []
    previous = None
    for number in sorted(numbers):
        gap = lines[previous : number - 1] if previous else None
        if gap is None or any(line.strip() for line in gap):
            parts.append(lines[number - 1])
        else:
            parts[-1] += "".join(gap) + lines[number - 1]
        previous = number
    return tuple(parts)

"""Choosing the code that a prompt shows, within a budget."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from evo.core.candidate import Files
from evo.core.report import Suspect
from evo.edits import functions, split_lines

MARGIN = 12
"""Lines on each side of a suspect in a function that is too long to show. Outside any, a quarter of that."""
HEAD = 15
HEADING = 36
"""The characters that announce an excerpt, bar its path."""


@dataclass(frozen=True)
class Excerpt:
    """Lines `start` to `end` of a file that has `length` of them, exactly as they are."""

    path: str
    text: str
    start: int
    end: int
    length: int

    @property
    def whole(self) -> bool:
        """Whether it is all of its file."""
        return self.end - self.start + 1 == self.length


def excerpts(files: Files, suspects: Sequence[Suspect], characters: int, rng: Random) -> list[Excerpt]:
    """The code around the likeliest suspects; then, while there is room, their whole files or imports."""
    lines = {
        path: [_fitted(line, characters) for line in split_lines(files[path])]
        for path in dict.fromkeys(each.line.path for each in suspects)
    }
    weights: dict[tuple[str, range], float] = {}
    for (path, number), weight in ((each.line, each.weight) for each in suspects):
        # The likeliest suspect is always shown, and may fill most of the room.
        room = characters // 3 if weights else characters * 2 // 3
        weights.setdefault((path, around(path, files[path], number, room)), weight)

    shown: dict[str, set[int]] = {path: set() for path in lines}
    chosen: dict[str, list[Excerpt]] = {}
    for path, span in _by_priority(weights, lines, rng):
        parts = _parts(path, lines[path], shown[path].union(span))
        if (cost := _cost(parts) - _cost(chosen.get(path, []))) <= characters or not chosen:
            characters -= cost
            shown[path].update(span)
            chosen[path] = parts
    return [part for path in sorted(chosen) for part in chosen[path]]


def around(path: str, text: str, number: int, characters: int) -> range:
    """The innermost function that holds line `number`, if it fits in `characters`; else the neighbours."""
    lines = split_lines(text)
    number = min(max(number, 1), len(lines))
    holders = [range(each.start, each.end + 1) for each in functions(path, text)]
    inner = [span for span in holders if number in span][-1:]
    reach = MARGIN if inner or not (holders or path.endswith(".py")) else MARGIN // 4
    near = (range(max(1, number - by), min(len(lines), number + by) + 1) for by in range(reach, -1, -1))
    for span in (*inner, *near):
        if sum(map(len, lines[span.start - 1 : span.stop - 1])) <= characters:
            break
    return span


def _fitted(line: str, characters: int) -> str:
    return line if len(line) < characters else f"{line[: characters // 2]}[the rest of this line is cut]\n"


def _by_priority(
    weights: Mapping[tuple[str, range], float], lines: Mapping[str, list[str]], rng: Random
) -> Iterator[tuple[str, Iterable[int]]]:
    def worth(region: tuple[str, range]) -> float:
        # Short regions leave room for more. The noise lets one that just misses out be shown on a later try.
        return weights[region] * rng.uniform(0.3, 1) / math.sqrt(len(region[1]) + 5)

    likeliest, others = list(weights)[:1], list(weights)[1:]
    regions = likeliest + sorted(others, key=worth, reverse=True)
    for path, span in regions:
        yield path, [*_headers(lines[path], span.start), *span]
    paths = list(dict.fromkeys(path for path, _ in regions))
    yield from ((path, range(1, len(lines[path]) + 1)) for path in paths[:3])
    yield from ((path, range(1, min(HEAD, len(lines[path])) + 1)) for path in paths[:3])


_OPENS_A_SCOPE = re.compile(r"\s*(export |pub |async )*(class|def|impl|fn|func|function)\b")


def _headers(lines: Sequence[str], number: int) -> Iterator[int]:
    """The lines that open the classes and functions around line `number`."""
    depth = _indent(lines[number - 1]) if lines else 0
    while depth and (number := number - 1):
        if _OPENS_A_SCOPE.match(line := lines[number - 1]) and _indent(line) < depth:
            depth = _indent(line)
            yield number


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _parts(path: str, lines: Sequence[str], numbers: set[int]) -> list[Excerpt]:
    """The runs of `numbers`. A gap that is shorter than a heading is shown too."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and sum(map(len, lines[runs[-1][1] : number - 1])) <= HEADING + len(path):
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return [Excerpt(path, "".join(lines[a - 1 : b]), a, b, len(lines)) for a, b in runs or [[1, 0]]]


def _cost(parts: Iterable[Excerpt]) -> int:
    return sum(HEADING + len(part.path) + len(part.text) for part in parts)

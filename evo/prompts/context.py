"""Choosing the code that a prompt shows, within a budget."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from operator import attrgetter
from random import Random

from evo.core.candidate import Files
from evo.core.report import Suspect
from evo.edits import functions, indent_of, split_lines

MARGIN = 12
"""Lines on each side of a suspect in a function that is too long to show. Outside any, a quarter of that."""
HEAD = 15
HEADING = 36
"""The characters that announce an excerpt, bar its path."""
_OPENS_A_SCOPE = re.compile(r"\s*(export |pub |async )*(class|def|impl|fn|func|function)\b")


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


class _Page:
    """A file's lines as a prompt of `characters` shows them. Spans are ranges of line numbers."""

    def __init__(self, path: str, text: str, characters: int) -> None:
        self.path = path
        self.lines = [_fitted(line, characters) for line in split_lines(text)]
        self._offsets = [0, *accumulate(map(len, self.lines))]
        holders = (each.lines for each in functions(path, text))
        self._innermost = {number: span for span in holders for number in span}
        self.headers = cache(lambda number: tuple(_headers(self.lines, number)))

    def around(self, number: int, characters: int) -> range:
        """The innermost function at line `number`, if it fits in `characters`; else the neighbours."""
        number = min(max(number, 1), len(self.lines))
        inner = self._innermost.get(number)
        if inner and self._size(inner) <= characters:
            return inner
        outside = not inner and (self._innermost or self.path.endswith(".py"))
        for by in range(MARGIN // 4 if outside else MARGIN, -1, -1):
            span = range(max(1, number - by), min(len(self.lines), number + by) + 1)
            if self._size(span) <= characters:
                break
        return span

    def joined(self, spans: Iterable[range]) -> list[range]:
        """`spans` in order and apart. A gap that is shorter than a heading is shown too."""
        runs: list[range] = []
        for span in sorted(spans, key=attrgetter("start")):
            if runs and self._size(range(runs[-1].stop, span.start)) <= HEADING + len(self.path):
                runs[-1] = range(runs[-1].start, max(runs[-1].stop, span.stop))
            else:
                runs.append(span)
        return runs

    def cost(self, runs: Iterable[range]) -> int:
        """The characters that `runs` take, with their headings."""
        return sum(HEADING + len(self.path) + self._size(run) for run in runs)

    def excerpt(self, span: range) -> Excerpt:
        """The lines of `span`."""
        text = "".join(self.lines[span.start - 1 : span.stop - 1])
        return Excerpt(self.path, text, span.start, span.stop - 1, len(self.lines))

    def _size(self, span: range) -> int:
        return self._offsets[span.stop - 1] - self._offsets[span.start - 1]


_page = lru_cache(maxsize=64)(_Page)


def excerpts(files: Files, suspects: Sequence[Suspect], characters: int, rng: Random) -> list[Excerpt]:
    """The code around the likeliest suspects; then, while there is room, their whole files or imports."""
    pages = {path: _page(path, files[path], characters) for path in {each.line.path for each in suspects}}
    weights: dict[tuple[_Page, range], float] = {}
    for suspect in suspects:
        # The likeliest suspect is always shown, and may fill most of the room.
        room = characters // 3 if weights else characters * 2 // 3
        page = pages[suspect.line.path]
        weights.setdefault((page, page.around(suspect.line.number, room)), suspect.weight)

    shown: dict[str, list[range]] = {}
    for page, spans in _by_priority(weights, rng):
        before = shown.get(page.path, [])
        after = page.joined([*before, *spans])
        if (cost := page.cost(after) - page.cost(before)) <= characters or not shown:
            characters -= cost
            shown[page.path] = after
    return [pages[path].excerpt(span) for path in sorted(shown) for span in shown[path]]


def around(path: str, text: str, number: int, characters: int) -> str:
    """The innermost function that holds line `number`, if it fits in `characters`; else the neighbours."""
    page = _page(path, text, characters)
    return page.excerpt(page.around(number, characters)).text


def _fitted(line: str, characters: int) -> str:
    return line if len(line) < characters else f"{line[: characters // 2]}[the rest of this line is cut]\n"


def _by_priority(
    weights: Mapping[tuple[_Page, range], float], rng: Random
) -> Iterator[tuple[_Page, list[range]]]:
    def worth(region: tuple[_Page, range]) -> float:
        # Short regions leave room for more. The noise lets one that just misses out be shown on a later try.
        return weights[region] * rng.uniform(0.3, 1) / math.sqrt(len(region[1]) + 5)

    likeliest, others = list(weights)[:1], list(weights)[1:]
    regions = likeliest + sorted(others, key=worth, reverse=True)
    for page, span in regions:
        yield page, [span, *(range(number, number + 1) for number in page.headers(span.start))]
    pages = list(dict.fromkeys(page for page, _ in regions))[:3]
    yield from ((page, [range(1, len(page.lines) + 1)]) for page in pages)
    yield from ((page, [range(1, min(HEAD, len(page.lines)) + 1)]) for page in pages)


def _headers(lines: Sequence[str], number: int) -> Iterator[int]:
    """The lines that open the classes and functions around line `number`."""
    depth = len(indent_of(lines[number - 1])) if lines else 0
    while depth and (number := number - 1):
        line = lines[number - 1]
        if len(indent_of(line)) < depth and _OPENS_A_SCOPE.match(line):
            depth = len(indent_of(line))
            yield number

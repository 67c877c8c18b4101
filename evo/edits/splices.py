"""The difference between two lists of lines, in time that stays near linear."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain, compress, count
from operator import ne
from typing import NamedTuple

from evo.edits.lines import split_lines

_DIFFLIB_CELLS = 10_000
"""difflib is cubic at worst, so it only gets stretches whose lengths multiply to less than this."""


class Splice(NamedTuple):
    """`lines` in place of ``old[start:end]``."""

    start: int
    end: int
    lines: tuple[str, ...]

    def clashes(self, other: "Splice") -> bool:
        """Whether both change the same line, or insert at the same place. Neighbours do not clash."""
        return self[:2] == other[:2] or (self.start < other.end and other.start < self.end)


def spliced(old: Sequence[str], splices: Iterable[Splice]) -> list[str]:
    """`old` after `splices`, which may come in any order but must not clash."""
    new: list[str] = []
    done = 0
    for start, end, lines in sorted(splices, key=lambda splice: splice[:2]):
        new += [*old[done:start], *lines]
        done = end
    return [*new, *old[done:]]


def differences(old: Sequence[str], new: Sequence[str]) -> list[Splice]:
    """The splices that turn `old` into `new`, in order, with unchanged lines between any two."""
    splices = []
    i = j = _shared_start(old, new)
    tail = _shared_start(old[::-1], new[::-1])
    for next_i, next_j in chain(_common(old[i:], new[j:], i, j, rounds=3), [(len(old), len(new))]):
        if len(old) - i == len(new) - j <= tail:
            break
        # Among repeated lines an insertion or deletion fits in several places. Always taking the last
        # makes the same change the same splice, whatever else has changed in the file.
        while i < len(old) and j < len(new) and i <= next_i and j <= next_j and old[i] == new[j]:
            i, j = i + 1, j + 1
        if i <= next_i and j <= next_j:
            if (i, j) != (next_i, next_j):
                splices.append(Splice(i, next_i, tuple(new[j:next_j])))
            i, j = next_i + 1, next_j + 1
    return splices


@lru_cache(maxsize=16)
def lines_of(text: str) -> tuple[str, ...]:
    """The lines of a file that many candidates share."""
    return tuple(split_lines(text))


@lru_cache(maxsize=128)
def splices_between(old: str, new: str) -> tuple[Splice, ...]:
    """The `differences` between two texts of a file."""
    return tuple(differences(lines_of(old), split_lines(new)))


def line_by_line(splices: Iterable[Splice]) -> Iterator[Splice]:
    """`splices`, with one that changes several lines in place split into one for each line."""
    for start, end, lines in splices:
        if end - start == len(lines) > 1:
            yield from (Splice(row, row + 1, (line,)) for row, line in enumerate(lines, start))
        else:
            yield Splice(start, end, lines)


def _common(old: Sequence[str], new: Sequence[str], i: int, j: int, rounds: int) -> Iterator[tuple[int, int]]:
    """The places of the lines that both keep, in order, where `old` starts at `i` and `new` at `j`."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    yield from zip(range(i, i + head), range(j, j + head), strict=True)
    old, new, i, j = old[head : len(old) - tail], new[head : len(new) - tail], i + head, j + head
    if 0 < len(old) * len(new) <= _DIFFLIB_CELLS:
        for a, b, length in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            yield from ((i + a + step, j + b + step) for step in range(length))
    elif old and new and rounds:
        a = b = 0
        for next_a, next_b in [*_anchors(old, new), (len(old), len(new))]:
            if a < next_a and b < next_b:
                yield from _common(old[a:next_a], new[b:next_b], i + a, j + b, rounds - 1)
            if next_a < len(old):
                yield i + next_a, j + next_b
            a, b = next_a + 1, next_b + 1
    yield from ((i + len(old) + step, j + len(new) + step) for step in range(tail))


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Patience diff: pair the lines that both have equally often, and keep the longest chain in order."""
    counts = Counter(old)
    places = defaultdict(list)
    for j in reversed(range(len(new))):
        places[new[j]].append(j)
    even = {line for line, found in places.items() if len(found) == counts[line]}
    if not even and len(old) == len(new):
        return [(i, i) for i, line in enumerate(old) if line == new[i]]
    ends: list[int] = []
    ranked = []
    for i, j in [(i, places[line].pop()) for i, line in enumerate(old) if line in even]:
        rank = bisect_left(ends, j)
        ends[rank : rank + 1] = [j]
        ranked.append((rank, i, j))
    longest: list[tuple[int, int]] = []
    for rank, i, j in reversed(ranked):
        if rank == len(ends) - len(longest) - 1:
            longest.append((i, j))
    return longest[::-1]

"""Suspicion from words: a line is suspect when it shares rare words with the goal and the failure."""

import math
import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from evo.core.candidate import Files
from evo.core.report import Line
from evo.edits import split_lines

FILES = 6
LINES = 40
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{2,}", re.ASCII)
_PART = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")


def words(text: str) -> frozenset[str]:
    """Identifiers and their parts, in lower case: `parseDate` gives parsedate, parse and date."""
    identifiers = " ".join(set(_IDENTIFIER.findall(text)))
    return frozenset([*identifiers.lower().split(), *map(str.lower, _PART.findall(identifiers))])


@lru_cache(maxsize=65_536)
def _vocabulary(text: str) -> tuple[str, ...]:
    """A file's words, in the form that takes the least memory to keep."""
    return tuple(map(sys.intern, words(text)))


def by_words(files: Files, paths: Sequence[str], query: str) -> dict[Line, float]:
    """The lines of `paths` that best match `query`, from 0 to 1. The best files' first lines always count."""
    wanted = words(query)
    found = {path: wanted.intersection(_vocabulary(files[path])) for path in paths}
    spread = Counter(word for shared in found.values() for word in shared)

    def rarity(shared: frozenset[str]) -> float:
        return math.fsum(math.log(1 + len(paths) / (spread[word] or 1)) for word in shared)

    def relevance(path: str) -> float:
        return (path in query) * 100 + rarity(found[path]) + 2 * rarity(words(path) & wanted)

    best = sorted(paths, key=relevance, reverse=True)[:FILES]
    scores = {
        Line(path, number): (rarity(words(text) & wanted) + 1) * (relevance(path) + 1)
        for path in best
        for number, text in enumerate(split_lines(files[path]) or [""], 1)
    }
    kept = [*sorted(scores, key=scores.__getitem__, reverse=True)[:LINES], *(Line(path, 1) for path in best)]
    return {line: scores[line] / scores[kept[0]] for line in kept}

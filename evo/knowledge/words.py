"""Search by words, which finds the rare names that an embedding blurs."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing

_DAMPING = 60
"""The usual constant of reciprocal rank fusion."""


def by_words(texts: Iterable[str], queries: Sequence[str], count: int) -> list[list[int]]:
    """For each query, the places of the `count` best of `texts` by BM25."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize=porter)")
        database.executemany("INSERT INTO texts(rowid, text) VALUES (?, ?)", enumerate(texts))

        def best(query: str) -> list[int]:
            # Quoted, so that no word is an operator.
            either = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", query))) or '""'
            search = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank, rowid LIMIT ?"
            return [place for (place,) in database.execute(search, (either, count))]

        return list(map(best, queries))


def fused(*rankings: Sequence[int]) -> list[int]:
    """One ranking of all, by the sum of reciprocal ranks. In a tie the earlier ranking has its way."""
    merit = defaultdict[int, float](float)
    for ranking in rankings:
        for rank, place in enumerate(ranking):
            merit[place] += 1 / (_DAMPING + rank)
    return sorted(merit, key=lambda place: -merit[place])

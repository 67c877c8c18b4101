"""Which names are mistaken for each other."""

import re
from functools import lru_cache

_FAMILIES = """
min max, any all, sum len max, sorted reversed list, list set tuple, int float round, floor ceil round trunc,
str repr, map filter, zip zip_longest, isinstance issubclass, getattr hasattr, ord chr, sin cos tan,
log log2 log10, append extend, append appendleft, append add, add update, pop popleft, pop get,
get setdefault, remove discard, sort reverse, keys values items, copy deepcopy,
union intersection difference, issubset issuperset,
heappush heappop, bisect_left bisect_right, permutations combinations, mean median, strip lstrip rstrip,
lower upper casefold, title capitalize, startswith endswith, find rfind index, index rindex, split rsplit,
split splitlines, partition rpartition, ljust rjust center, removeprefix removesuffix, encode decode,
isdigit isalpha isalnum, islower isupper, match search fullmatch, findall finditer, load loads, dump dumps,
read readline readlines, exists isfile isdir, basename dirname, now utcnow, days hours minutes seconds,
left right, start end stop, begin end, first last, lo hi mid, low high, head tail, top bottom, width height,
row col column, rows cols columns, x y z, i j k, a b, key value, old new, prev next current, before after,
src dst, source target, in out, input output, read write, get set, open close, push pop, add remove,
parent child, prefix suffix, major minor patch, lt le gt ge, eq ne,
ValueError TypeError KeyError IndexError AttributeError
"""
FAMILIES = [family.split() for family in _FAMILIES.split(",")]


@lru_cache(maxsize=4096)
def siblings(name: str) -> tuple[str, ...]:
    """The functions, methods and words that do a job like that of `name`, or its opposite."""
    return tuple(dict.fromkeys(other for f in FAMILIES if name in f for other in f if other != name))


@lru_cache(maxsize=4096)
def _shape(name: str) -> tuple[frozenset[str], frozenset[str]]:
    words = frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name))
    padded = f" {name.lower()} "
    return words, frozenset(padded[i : i + 2] for i in range(len(padded) - 1))


def likeness(one: str, other: str) -> float:
    """From 0 to 1: high for names that are spelt alike, or differ as `min_x` and `max_x` do."""
    (words, pairs), (other_words, other_pairs) = _shape(one), _shape(other)
    spelling = 2 * len(pairs & other_pairs) / (len(pairs) + len(other_pairs))
    related = any(other_words.intersection(siblings(word)) for word in words - other_words)
    return (1 + spelling) / 2 if related else spelling

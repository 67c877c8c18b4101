"""How the rest of the file and the failure bear on an edit, whichever template made it."""

from collections import Counter

from evo.mutations.site import Site
from evo.mutations.text import Edit, tokens, trigrams

MAX_SUPPORT = 8.0
CONTEXT = 120
"""How many characters of its line are read on each side of an edit."""


def support(site: Site, edit: Edit) -> float:
    """A factor for an edit's likelihood: 1 is no news, and `MAX_SUPPORT` the most."""
    source = site.source
    first, last = source.line_at(edit.start), source.line_at(max(edit.start, edit.end - 1))
    before = source.text[max(source.starts[first - 1], edit.start - CONTEXT) : edit.start]
    after = source.text[edit.end : min(source.starts[last], edit.end + CONTEXT)]
    old, new = (tokens(before + text + after) for text in (source.text[edit.start : edit.end], edit.text))
    return min(MAX_SUPPORT, _idiom(site, old, new) * _names(site, Counter(old), Counter(new)))


def _idiom(site: Site, old: list[str], new: list[str]) -> float:
    """Code repeats itself and faults do not: favour saying what the file says elsewhere."""
    before, after = Counter(trigrams(old)), trigrams(new)

    def familiar(phrases: set[tuple[str, str, str]]) -> float:
        return (0.5 + sum(site.source.phrases[p] > before[p] for p in phrases)) / (1 + len(phrases))

    return float(8 ** (familiar(set(after) - set(before)) - familiar(set(before) - set(after))))


def _names(site: Site, old: Counter[str], new: Counter[str]) -> float:
    """Favour using an idle name and dropping a name that was not found; avoid leaving a variable idle."""
    scope, factor = site.scope, 1.0
    added, dropped = new - old, old - new
    if any(name in scope.locals and not scope.reads[name] for name in added.keys() - {"self", "cls", "_"}):
        factor *= 5
    elif any(name in site.source.idle for name in added):
        factor *= 3
    if any(name in scope.locals and scope.reads[name] == count for name, count in dropped.items()):
        factor /= 4
    if any(name.strip("'\"") in site.clues.missing for name in dropped):
        factor *= 8
    if any(name.strip("'\"") in site.clues.words for name in added):
        factor *= 1.5
    return factor

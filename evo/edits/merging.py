"""Putting the changes of two candidates together."""

from collections.abc import Iterable

from evo.core.candidate import Candidate
from evo.edits.paths import nested
from evo.edits.splices import Splice, line_by_line, lines_of, spliced, splices_between


def merge(a: Candidate, b: Candidate) -> Candidate | None:
    """The changes of both, with those they share made once; `None` if they change a line differently."""
    changes = {**a.changes, **b.changes}
    for path in a.changes.keys() & b.changes.keys():
        old, ours, theirs = a.base.get(path), a.changes[path], b.changes[path]
        if ours != theirs:
            if old is None or ours is None or theirs is None or (text := _merged(old, ours, theirs)) is None:
                return None
            changes[path] = text
    created = [path for path, text in changes.items() if text is not None and path not in a.base]
    if any(nested(one, other) for one in created for other in created):
        return None
    return Candidate(a.base).changed(changes)


def _merged(old: str, ours: str, theirs: str) -> str | None:
    both = [*splices_between(old, ours), *splices_between(old, theirs)]
    union = _union(both)
    if union is None and (union := _union(line_by_line(both))) is None:
        return None
    lines = spliced(lines_of(old), union)
    return "".join(lines) if all(line.endswith("\n") for line in lines[:-1]) else None


def _union(splices: Iterable[Splice]) -> list[Splice] | None:
    union: list[Splice] = []
    for splice in sorted(set(splices)):
        if union and (fused := _fused(union[-1], splice)):
            union[-1] = fused
        elif union and union[-1].clashes(splice):
            return None
        else:
            union.append(splice)
    return union


def _fused(first: Splice, second: Splice) -> Splice | None:
    """One splice for two that hold the same change, where either goes on into the lines next to it."""
    for outer, inner in ((first, second), (second, first)):
        if outer.start <= inner.start and inner.end <= outer.end and _includes(outer, inner):
            return outer
    if first.start < second.start < first.end < second.end:
        for shared in range(min(len(first.lines), len(second.lines)), 0, -1):
            if first.lines[-shared] == second.lines[0] and first.lines[-shared:] == second.lines[:shared]:
                return Splice(first.start, second.end, first.lines + second.lines[shared:])
    return None


def _includes(outer: Splice, inner: Splice) -> bool:
    """Whether `outer`, which spans `inner`, makes that change too."""
    if not inner.lines:
        return outer.end - outer.start - len(outer.lines) >= inner.end - inner.start
    whole, part = "\n" + "".join(outer.lines), "\n" + "".join(inner.lines)
    at_start, at_end = outer.start == inner.start, outer.end == inner.end
    if inner.start == inner.end and len(outer.lines) <= outer.end - outer.start:
        return False
    if at_start or at_end:
        return (at_start and outer.lines[: len(inner.lines)] == inner.lines) or (
            at_end and whole.endswith(part)
        )
    return part in whole

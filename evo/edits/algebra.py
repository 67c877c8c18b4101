"""Patches as sets of hunks, which can be taken apart, put together, measured and shown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from evo.core.candidate import Candidate, Files, printable
from evo.core.model import Hunks
from evo.edits.lines import split_lines
from evo.edits.paths import nested
from evo.edits.splices import Splice, differences, spliced

_NO_NEWLINE = "\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class Hunk:
    """One change to a file of the base. Equal changes are equal hunks, in whichever candidate."""

    path: str
    start: int
    end: int
    """It replaces the slice ``[start:end]`` of the base's lines."""
    added: tuple[str, ...] | None
    """The new lines, with their ends; `None` deletes the file."""
    lines: range = field(default=range(0), compare=False)
    """The numbers of the new lines in the candidate, from 1. If none, it starts where lines were removed."""


def hunks(candidate: Candidate) -> tuple[Hunk, ...]:
    """The smallest separate changes of `candidate`, in order. A new or deleted file is one hunk."""
    found = []
    for path, text in sorted(candidate.changes.items()):
        old = candidate.base.get(path)
        if text is None and old is not None:
            found.append(Hunk(path, 0, len(split_lines(old)), None, range(1, 1)))
        elif text is not None:
            shift = 1
            whole = [Splice(0, 0, tuple(split_lines(text)))] if old is None else _splices(old, text)
            for start, end, lines in _line_by_line(whole):
                found.append(Hunk(path, start, end, lines, range(start + shift, start + shift + len(lines))))
                shift += len(lines) - (end - start)
    return tuple(found)


def from_hunks(base: Files, hunks: Iterable[Hunk]) -> Candidate:
    """`base` with `hunks` applied: any selection of one candidate's hunks, in any order."""
    edited = defaultdict(set)
    deleted: dict[str, None] = {}
    for hunk in hunks:
        if hunk.added is None:
            deleted[hunk.path] = None
        else:
            edited[hunk.path].add(Splice(hunk.start, hunk.end, hunk.added))
    texts = {path: "".join(spliced(_lines(base.get(path, "")), sorted(edited[path]))) for path in edited}
    return Candidate(base).changed({**texts, **deleted})


def pack(candidate: Candidate) -> Hunks:
    """The hunks of `candidate`, as a journal keeps them."""
    return tuple((each.path, each.start, each.end, each.added) for each in hunks(candidate))


def unpack(base: Files, packed: Hunks) -> Candidate:
    """The candidate on `base` that `pack` was given."""
    return from_hunks(base, (Hunk(*each) for each in packed))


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


def size(candidate: Candidate) -> int:
    """Lines added plus lines removed."""
    return sum(hunk.end - hunk.start + len(hunk.lines) for hunk in hunks(candidate))


def diff(old: Candidate, new: Candidate, *, context: int = 3) -> str:
    """A printable unified diff between two candidates of one base, for people and prompts."""
    lines = []
    for path in sorted({*old.changes, *new.changes}):
        before, after = old.get(path), new.get(path)
        if before != after:
            lines.append("--- /dev/null\n" if before is None else f"--- a/{path}\n")
            lines.append("+++ /dev/null\n" if after is None else f"+++ b/{path}\n")
            lines += _unified(before or "", after or "", context)
    return printable("".join(line if line.endswith("\n") else line + _NO_NEWLINE for line in lines))


@lru_cache(maxsize=16)
def _lines(text: str) -> tuple[str, ...]:
    return tuple(split_lines(text))


@lru_cache(maxsize=128)
def _splices(old: str, new: str) -> tuple[Splice, ...]:
    return tuple(differences(_lines(old), split_lines(new)))


def _line_by_line(splices: Iterable[Splice]) -> Iterator[Splice]:
    for start, end, lines in splices:
        if end - start == len(lines) > 1:
            yield from (Splice(row, row + 1, (line,)) for row, line in enumerate(lines, start))
        else:
            yield Splice(start, end, lines)


def _merged(old: str, ours: str, theirs: str) -> str | None:
    both = [*_splices(old, ours), *_splices(old, theirs)]
    union = _union(both)
    if union is None and (union := _union(_line_by_line(both))) is None:
        return None
    lines = spliced(_lines(old), union)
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


def _unified(before: str, after: str, context: int) -> Iterator[str]:
    if "\0" in before or "\0" in after:
        yield "Binary files differ\n"
        return
    old = _lines(before)
    shift = 0
    for group in _grouped(_splices(before, after), gap=2 * context):
        first, last = max(0, group[0].start - context), min(len(old), group[-1].end + context)
        growth = sum(len(lines) - (end - start) for start, end, lines in group)
        yield f"@@ -{_span(first, last - first)} +{_span(first + shift, last - first + growth)} @@\n"
        for start, end, lines in [*group, Splice(last, last, ())]:
            yield from (f" {line}" for line in old[first:start])
            yield from (f"-{line}" for line in old[start:end])
            yield from (f"+{line}" for line in lines)
            first = end
        shift += growth


def _grouped(splices: Sequence[Splice], gap: int) -> list[list[Splice]]:
    groups: list[list[Splice]] = []
    for splice in splices:
        if not groups or splice.start - groups[-1][-1].end > gap:
            groups.append([])
        groups[-1].append(splice)
    return groups


def _span(start: int, length: int) -> str:
    return str(start + 1) if length == 1 else f"{start + bool(length)},{length}"

"""Patches as sets of hunks, which can be taken apart, put together and measured."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from evo.core.candidate import Candidate, Files
from evo.core.model import Hunks
from evo.edits.lines import split_lines
from evo.edits.splices import Splice, line_by_line, lines_of, spliced, splices_between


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
            whole = [Splice(0, 0, tuple(split_lines(text)))] if old is None else splices_between(old, text)
            for start, end, lines in line_by_line(whole):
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
    texts = {path: "".join(spliced(lines_of(base.get(path, "")), sorted(edited[path]))) for path in edited}
    return Candidate(base).changed({**texts, **deleted})


def pack(candidate: Candidate) -> Hunks:
    """The hunks of `candidate`, as a journal keeps them."""
    return tuple((each.path, each.start, each.end, each.added) for each in hunks(candidate))


def unpack(base: Files, packed: Hunks) -> Candidate:
    """The candidate on `base` that `pack` was given."""
    return from_hunks(base, (Hunk(*each) for each in packed))


def size(candidate: Candidate) -> int:
    """Lines added plus lines removed."""
    return sum(hunk.end - hunk.start + len(hunk.lines) for hunk in hunks(candidate))

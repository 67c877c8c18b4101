"""Showing a patch."""

from collections.abc import Iterator, Sequence

from evo.core.candidate import Candidate, printable
from evo.edits.splices import Splice, lines_of, splices_between

_NO_NEWLINE = "\n\\ No newline at end of file\n"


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


def _unified(before: str, after: str, context: int) -> Iterator[str]:
    if "\0" in before or "\0" in after:
        yield "Binary files differ\n"
        return
    old = lines_of(before)
    shift = 0
    for group in _grouped(splices_between(before, after), gap=2 * context):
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

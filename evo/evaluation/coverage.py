"""How much of a change the tests run."""

from collections.abc import Iterator, Mapping, Set
from types import CodeType

from evo import edits
from evo.core.candidate import Candidate
from evo.core.report import Line
from evo.edits.python import UNPARSABLE, compile_python


def share_run(change: Candidate, coverage: Mapping[str, Set[Line]]) -> float:
    """Of the lines of Python that `change` writes and that hold code, the share in `coverage`; 1 of none."""
    hunks = [hunk for hunk in edits.hunks(change) if hunk.lines and hunk.path.endswith(".py")]
    code = {path: set(_code_lines(change[path])) for path in {hunk.path for hunk in hunks}}
    written = {
        Line(hunk.path, number) for hunk in hunks for number in hunk.lines if number in code[hunk.path]
    }
    return (
        len(set().union(*(written & lines for lines in coverage.values()))) / len(written) if written else 1.0
    )


def _code_lines(text: str) -> Iterator[int | None]:
    try:
        parts = [compile_python(text)]
    except UNPARSABLE:  # The task's interpreter may be newer than evo's.
        yield from range(1, len(edits.split_lines(text)) + 1)
        return
    for part in parts:
        if isinstance(part, CodeType):
            parts += part.co_consts
            yield from (number for _, _, number in part.co_lines())

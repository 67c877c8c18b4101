"""The tools that work on the code. Its files are in memory, so no path can lead out of them.

The docstring of a tool is what the model is told of it. `RefusedEditError` says that a call was wrong.
"""

import asyncio
import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from typing import Annotated

from annotated_types import MinLen

from evo import edits
from evo.core.candidate import Candidate, Changes, encode, printable
from evo.core.errors import RefusedEditError
from evo.core.evaluation import Evaluation
from evo.edits.blocks import WIDE
from evo.edits.lines import legible, shown_lines
from evo.edits.paths import nested
from evo.prompts.templating import blanked
from evo.repo import Snapshot
from evo.repo.editable import MAX_FILE_BYTES
from evo.repo.secrets import is_secret
from evo.runtime import Run

MAX_LISTED, MAX_FOUND, MAX_FAILURES = 200, 100, 8
_LONGEST_NAME, _LONGEST_PATH, _LINE_SHOWN = 255, 1000, 200
_WORDS = {
    ", because of block 1 of 1": "",
    "The reply": "That",
    "Its SEARCH": "`old`",
    "SEARCH": "`old`",
    "REPLACE": "`new`",
}
"""From a refused block's words to those of the tool."""


@dataclass(frozen=True)
class Outcome:
    """What a tool tells the model, and the files that it changes."""

    text: str
    changes: Changes = field(default_factory=dict)


class Workspace:
    """`files` is `parent` with the edits of one turn."""

    def __init__(self, run: Run, parent: Candidate, max_result: int) -> None:
        self.parent = parent
        self.files = Candidate(parent)
        self.max_result = max_result
        self._run = run

    async def list_files(self, path: str = ".") -> Outcome:
        """List the files beneath a folder of the repository."""
        paths, depth = self._beneath(path), len(_inside(path).split("/")) if _inside(path) else 0
        if len(paths) <= MAX_LISTED:
            return Outcome("\n".join(map(printable, paths)))
        entries = Counter("/".join(each.split("/")[: depth + 1]) for each in paths)
        lines = (name if name in self.files else f"{name}/ ({n} files)" for name, n in entries.items())
        return Outcome(printable("\n".join(lines)))

    async def read(self, path: str, start: int = 1, end: int = 0) -> Outcome:
        """Read a file, or its lines from `start` to `end`, counted from 1. An `end` of 0 is its last line."""
        path = self._existing(path)
        if (lines := self._lines(path)) is None:
            raise RefusedEditError(f"{path} is binary, or larger than {MAX_FILE_BYTES:,} bytes.")
        if not lines:
            return Outcome(f"{path} is empty.")
        start, room, shown = max(start, 1), self.max_result - len(path) - 50, list[str]()
        for line in lines[start - 1 : end if end > 0 else None]:
            if (room := room - len(line) - 1) < 0 and shown:
                break
            shown.append(line)
        if not shown:
            raise RefusedEditError(f"That range is empty. {path} has {len(lines)} lines.")
        return Outcome(
            "\n".join([f"{path} (lines {start}-{start + len(shown) - 1} of {len(lines)})", *shown])
        )

    async def search(self, text: Annotated[str, MinLen(1)], path: str = ".") -> Outcome:
        """Find the lines that hold `text`, in the file or beneath the folder `path`. It is plain text, not a
        regular expression, and letter case does not count."""
        hits = islice(self._hits(text.casefold(), self._beneath(path)), MAX_FOUND + 1)
        found = await asyncio.to_thread(list, hits)
        found[MAX_FOUND:] = ["There are more. Narrow the search."] * (len(found) > MAX_FOUND)
        return Outcome("\n".join(found) or "No line holds that text. It is not read as a regular expression.")

    async def edit(self, path: str, old: str, new: str) -> Outcome:
        """Replace the text `old` in a file by `new`. Copy `old` exactly, and take enough of it to match in
        one place only."""
        path = self._editable(self._existing(path))
        if (lines := self._lines(path)) is None:
            raise RefusedEditError(f"{path} is binary.")
        try:
            changes = _replaced(path, self.files[path], old, new)
        except RefusedEditError:
            if not (whole_lines := _widened("\n".join(lines), old, new)):
                raise
            changes = _replaced(path, self.files[path], *whole_lines)
        return _written(path, changes[path], "Changed")

    async def create(self, path: str, content: str) -> Outcome:
        """Make a new file."""
        path = self._editable(_inside(path))
        if path in self.files:
            raise RefusedEditError(f"{path} exists. Edit it, or delete it first.")
        # Also those that are deleted: a patch cannot turn a file into a folder.
        for other in (each for each in (*self.parent.base, *self.files) if nested(path, each)):
            raise RefusedEditError(f"{path} collides with {other}: a name is a file or a folder.")
        ending = "\n" if content and not content.endswith("\n") else ""
        return _written(path, legible(content) + ending, "Created")

    async def delete(self, path: str) -> Outcome:
        """Delete a file."""
        return _written(self._editable(self._existing(path)), None, "Deleted")

    async def test(self) -> Outcome:
        """Run the tests on the files as they are now."""
        scored = await self._run.evaluate(self.parent.changed(self.files.changes))
        return Outcome("\n".join(_verdict(scored.evaluation)))

    def _beneath(self, path: str) -> list[str]:
        folder = _inside(path)
        within = (each for each in self.files if not folder or f"{each}/".startswith(f"{folder}/"))
        if paths := sorted(each for each in within if not is_secret(each)):
            return paths
        raise RefusedEditError(f"There is no file or folder {path}. Paths start at the repository's root.")

    def _existing(self, path: str) -> str:
        if (name := _inside(path)) in self.files and not is_secret(name):
            return name
        shown = self._beneath(".")
        near = [each for each in shown if each.endswith(f"/{name}")] or get_close_matches(name, shown[:5000])
        raise RefusedEditError(f"There is no file {path}." + (f" Did you mean {near[0]}?" if near else ""))

    def _editable(self, path: str) -> str:
        if not self._run.editable.allows(path):
            raise RefusedEditError(f"{path} may not be changed. Change the code that is under test.")
        return path

    def _lines(self, path: str) -> list[str] | None:
        """Keys are blanked in the whole file, since a few lines from the middle of one look like nothing."""
        base = self.parent.base
        if (isinstance(base, Snapshot) and base.sizes.get(path, 0) > MAX_FILE_BYTES) or "\0" in self.files[
            path
        ]:
            return None
        return shown_lines(blanked(self.files[path], keep_lines=True))

    def _hits(self, wanted: str, paths: list[str]) -> Iterator[str]:
        for path in paths:
            for number, line in enumerate(self._lines(path) or (), 1):
                if (column := line.casefold().find(wanted)) >= 0:
                    begin = 0 if len(line) <= _LINE_SHOWN else max(column - _LINE_SHOWN // 2, 0)
                    yield f"{path}:{number}: {line[begin : begin + _LINE_SHOWN]}"


def _inside(path: str) -> str:
    """`path` as the files are named. The root is ``""``."""
    name = posixpath.normpath(path.strip() or ".")
    if (
        not name.isprintable()
        or len(name) > _LONGEST_PATH
        or any(len(encode(part)) > _LONGEST_NAME for part in name.split("/"))
    ):
        raise RefusedEditError(f"{path[:80]!r} cannot be a file's name.")
    if name != "/" and name.split("/")[0] in ("", ".."):
        raise RefusedEditError(f"{path} is outside the repository. Paths start at its root, with no slash.")
    return "" if name in (".", "/") else name


def _replaced(path: str, text: str, old: str, new: str) -> Changes:
    """The edit as a SEARCH/REPLACE block, with markers so wide that no text is taken for one."""
    if not old.strip() and text.strip():
        raise RefusedEditError("`old` is empty. Copy into it the lines to change, or one beside the place.")
    width = WIDE + max(map(len, f"{old}\n{new}".split("\n")))
    search, replace = (each if each.endswith("\n") or not each else f"{each}\n" for each in (old, new))
    block = f"`{path}`\n{'<' * width} SEARCH\n{search}{'=' * width}\n{replace}{'>' * width} REPLACE\n"
    try:
        return edits.apply_reply(block, {path: text}, shown=[path])
    except RefusedEditError as refusal:
        reason, newline, lines = str(refusal).partition("\n")
        for theirs, ours in _WORDS.items():
            reason = reason.replace(theirs, ours)
        raise RefusedEditError(reason + newline + lines) from None


def _widened(text: str, old: str, new: str) -> tuple[str, str] | None:
    """Whole lines for an `old` that begins or ends within one, if it stands in a single place."""
    if not old.strip() or (start := text.find(old)) < 0 or text.rfind(old) != start:
        return None
    before, after = text[:start].rpartition("\n")[2], text[start + len(old) :].partition("\n")[0]
    return before + old + after, before + new + after


def _written(path: str, text: str | None, verb: str) -> Outcome:
    if text is None:
        return Outcome(f"Deleted {path}.", {path: None})
    error = edits.syntax_error(path, text)
    warning = f" Line {error.line.number} now has a {error.message}" if error else ""
    return Outcome(f"{verb} {path}.{warning}", {path: text})


def _verdict(found: Evaluation) -> Iterator[str]:
    yield (
        f"Rejected: {found.rejected}"
        if found.rejected
        else f"{found.tests_passed} of {found.tests_total} tests pass."
    )
    if found.score is not None:
        yield f"The score is {found.score}."
    yield from (f"{each.line.path}:{each.line.number}: {each.message}" for each in found.findings[:5])
    for test, failure in islice(found.failures.items(), MAX_FAILURES):
        yield f"\nFAILED {test}\n{blanked(failure.message)[:1200]}"

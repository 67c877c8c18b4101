"""The tools that work on the code. Its files are in memory, so no path can lead out of them.

The docstring of a tool is what the model is told of it. `RefusedEditError` says that a call was wrong.
"""

import asyncio
import posixpath
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Annotated

from annotated_types import MinLen

from evo.agents.tools.outcome import Outcome, tested, written
from evo.agents.tools.replacing import replaced
from evo.core.candidate import Candidate, encode, printable
from evo.core.errors import RefusedEditError
from evo.edits.lines import legible, shown_lines
from evo.edits.paths import nested
from evo.prompts.templating import blanked
from evo.repo import Snapshot
from evo.repo.editable import MAX_FILE_BYTES
from evo.repo.secrets import is_secret
from evo.runtime import Run

MAX_LISTED, MAX_FOUND = 200, 100
_LONGEST_NAME, _LONGEST_PATH, _LINE_SHOWN = 255, 1000, 200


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
        if len(found) > MAX_FOUND:
            found[-1] = "There are more. Narrow the search."
        return Outcome("\n".join(found) or "No line holds that text. It is not read as a regular expression.")

    async def edit(self, path: str, old: str, new: str) -> Outcome:
        """Replace the text `old` in a file by `new`. Copy `old` exactly, and take enough of it to match in
        one place only."""
        path = self._editable(self._existing(path))
        if (lines := self._lines(path)) is None:
            raise RefusedEditError(f"{path} is binary.")
        return written(path, replaced(path, self.files[path], "\n".join(lines), old, new), "Changed")

    async def create(self, path: str, content: str) -> Outcome:
        """Make a new file."""
        path = self._editable(_inside(path))
        if path in self.files:
            raise RefusedEditError(f"{path} exists. Edit it, or delete it first.")
        # Also those that are deleted: a patch cannot turn a file into a folder.
        for other in (*self.parent.base, *self.files):
            if nested(path, other):
                raise RefusedEditError(f"{path} collides with {other}: a name is a file or a folder.")
        ending = "\n" if content and not content.endswith("\n") else ""
        return written(path, legible(content) + ending, "Created")

    async def delete(self, path: str) -> Outcome:
        """Delete a file."""
        return written(self._editable(self._existing(path)), None, "Deleted")

    async def test(self) -> Outcome:
        """Run the tests on the files as they are now."""
        scored = await self._run.evaluate(self.parent.changed(self.files.changes))
        return tested(scored.evaluation)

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
        if isinstance(base, Snapshot) and base.sizes.get(path, 0) > MAX_FILE_BYTES:
            return None
        if "\0" in self.files[path]:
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

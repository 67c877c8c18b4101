"""Workspaces: folders that hold one candidate after another."""

import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from evo.core.candidate import Changes, encode
from evo.sandbox import discard

_Content = Path | str | bytes | None
"""What stands at a path: a copy of a source file or link, a changed file's text, bytecode, or a folder."""


def write_changed(target: Path, text: str, original: Path) -> None:
    """Write a patched file. It is executable if its original is, or if it is a new script."""
    target.write_bytes(encode(text))
    executable = original.stat().st_mode & stat.S_IXUSR if original.is_file() else text.startswith("#!")
    target.chmod(0o755 if executable else 0o644)


class Workspace:
    """A working copy of `source` at `root`. `links` are large read-only folders, linked and not copied.

    Python's bytecode is kept only from a run of the unpatched code: a candidate could forge it, and so
    change what later ones run. Have the tests run once on no changes, or they are compiled every time.
    """

    def __init__(self, source: Path, root: Path, links: Mapping[str, Path]) -> None:
        self.root = root
        self._source = source
        self._links = links
        self._original = self._walk() | {path: source / path for path in links}
        self._bytecode: dict[str, dict[str, bytes]] = {}
        """The compiled files of each module."""
        self._unpatched = False
        self._written: dict[str, tuple[_Content, tuple[int, ...]]] = {}
        root.mkdir(parents=True)

    def checkout(self, changes: Changes) -> None:
        """Make the folder hold the source with `changes`, undoing whatever the last commands wrote there."""
        if self.root.is_symlink() or not self.root.is_dir():
            discard(self.root)
            self.root.mkdir()
        self.root.chmod(0o700)
        intact = self._sweep("")
        self._unpatched = not changes
        wanted = self._layout(changes)
        spare = {path for path in intact if path not in wanted or wanted[path] != self._written[path][0]}
        for path in sorted(spare, reverse=True):
            discard(self.root / path)
        self._written = {path: self._written[path] for path in intact if path not in spare}
        for path in sorted(wanted.keys() - self._written.keys()):
            self._write(path, wanted[path])

    def _sweep(self, folder: str) -> list[str]:
        """Delete all that is not as we left it, so that no later write follows a link. List the rest."""
        with os.scandir(self.root / folder) as listing:
            entries = list(listing)
        intact = []
        for entry in entries:
            path = folder + entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            if self._unpatched and is_folder and entry.name == "__pycache__":
                self._keep_bytecode(folder)
            if path in self._written and self._written[path][1] == _stamp(entry.stat(follow_symlinks=False)):
                intact += [path, *(self._sweep(f"{path}/") if is_folder else ())]
            else:
                discard(Path(entry))
        return intact

    def _keep_bytecode(self, folder: str) -> None:
        for file in (self.root / folder).glob("__pycache__/*.pyc"):
            module = f"{folder}{file.name.partition('.')[0]}.py"
            if module in self._original and stat.S_ISREG(file.lstat().st_mode):
                self._bytecode.setdefault(module, {})[f"{folder}__pycache__/{file.name}"] = file.read_bytes()

    def _layout(self, changes: Changes) -> dict[str, _Content]:
        """All that the folder should hold. A link or a file gives way to changed files beneath its path."""
        leaves = {path: content for path, content in self._original.items() if path not in changes}
        leaves |= {path: text for path, text in changes.items() if text is not None}
        for module in self._bytecode.keys() - changes.keys():
            leaves |= self._bytecode[module]
        return leaves | dict.fromkeys(_folders(leaves))

    def _write(self, path: str, content: _Content) -> None:
        target = self.root / path
        if content is None:
            target.mkdir()
        elif isinstance(content, bytes):
            target.write_bytes(content)
        elif isinstance(content, str):
            write_changed(target, content, self._source / path)
        elif path in self._links:
            target.symlink_to(self._links[path])
        else:
            # Bytecode holds only while its source keeps its mtime. Compilers need a restored file to be new.
            (shutil.copy2 if path.endswith(".py") else shutil.copy)(content, target, follow_symlinks=False)
        self._written[path] = content, _stamp(target.lstat())

    def _walk(self, folder: str = "") -> dict[str, _Content]:
        """The source's files, links and empty folders."""
        found: dict[str, _Content] = {}
        for entry in (self._source / folder).iterdir():
            path = folder + entry.name
            if entry.is_symlink() or entry.is_file():
                found[path] = entry
            elif entry.is_dir() and entry.name != "__pycache__" and path not in self._links:
                found |= self._walk(f"{path}/") or {path: None}
        return found


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    # A folder's times change with every cache file. A file's ctime cannot be set, so no write can hide.
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)
    return status.st_mode, status.st_ino, status.st_size, status.st_ctime_ns


def _folders(paths: Iterable[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents | _folders(parents) if parents else parents

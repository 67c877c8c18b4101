"""Workspaces: folders that hold one candidate after another."""

import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evo.core.candidate import Changes, encode
from evo.repo.layout import Content, Layout, Link, Original, parent
from evo.repo.watch import Watch
from evo.sandbox import discard


def write_changed(target: Path, text: str, original: Path) -> None:
    """Write a patched file. It is executable if its original is, or if it is a new script."""
    target.write_bytes(encode(text))
    executable = original.stat().st_mode & stat.S_IXUSR if original.is_file() else text.startswith("#!")
    target.chmod(0o755 if executable else 0o644)


class _Written(NamedTuple):
    content: Content
    stamp: tuple[int, ...]


class Workspace:
    """A working copy of `source` at `root`, with the `links` and the `added` files of a `Layout`.

    On Linux a checkout costs as much as the patch and the last commands touched, whatever else is there.
    Python's bytecode is kept only from a run of the unpatched code: a candidate could forge it, and so
    change what later ones run. Have the tests run once on no changes, or they are compiled every time.
    """

    def __init__(
        self, source: Path, root: Path, links: Mapping[str, Path], added: Mapping[str, str] = {}
    ) -> None:
        self.root = root
        self._source = source
        self._layout = Layout(source, links, added)
        self._overlay: dict[str, Content | None] = {}
        self._written: dict[str, _Written] = {}
        self._held: defaultdict[str, set[str]] = defaultdict(set)
        """The written paths in each folder."""
        self._due = set(self._layout.contents)
        """The paths that may not be as they should."""
        self._compiled_at: dict[str, int] = {}
        """The mtime by which each module's bytecode knows it."""
        self._rust = [path for path in self._layout.contents if path.endswith(".rs")]
        self._made_or_deleted: set[str] = set()
        self._watch = Watch(str(root))
        root.mkdir(0o700, parents=True)

    def checkout(self, changes: Changes) -> list[str]:
        """Make the folder hold the source with `changes`. Returns the paths at which commands are undone."""
        undone = self._sweep()
        self._alert_cargo(changes)
        original, overlay = self._layout.contents, self._layout.overlay(changes)
        self._due.update(self._overlay, overlay)
        self._overlay = overlay
        new = []
        for path in sorted(self._due):
            content = overlay[path] if path in overlay else original.get(path)
            if path in self._written and self._written[path].content != content:
                self._remove(path)
            if content is not None and path not in self._written:
                self._write(path, content)
                new.append(path)
        self._due = set()
        for path in ["", *new]:  # Only now, so as not to hear of our own writes.
            self._watch.add(path, folder=self._is_folder(path))
        return undone

    def _sweep(self) -> list[str]:
        """Delete all that is not as we left it, so that no later write follows a link."""
        changed, doubtful, complete = self._watch.news()
        undone = []
        for path in sorted(changed - {""} | doubtful) if complete and "" not in changed else self._all():
            # A folder comes before what it holds, so this never looks through a link.
            if self._is_folder(parent(path)) and (path in changed or not self._is_intact(path)):
                if not self._overlay:
                    self._keep_bytecode(path)
                if path in self._written or os.path.lexists(self.root / path):
                    undone.append(path)
                self._remove(path)
        return undone

    def _all(self) -> Iterator[str]:
        """Every path that is there or should be. A folder that the caller removes is not entered."""
        if self.root.is_symlink() or not self.root.is_dir():
            discard(self.root)
            self.root.mkdir(0o700)
        if stat.S_IMODE(self.root.stat().st_mode) != 0o700:
            self.root.chmod(0o700)
        folders = [""]
        for folder in folders:
            self._watch.add(folder, folder=True)  # It may be another one, of the same name.
            prefix = f"{folder}/" if folder else ""
            for path in self._held[folder] | {prefix + name for name in os.listdir(self.root / folder)}:  # noqa: PTH208
                yield path
                if self._is_folder(path):
                    folders.append(path)

    def _is_folder(self, path: str) -> bool:
        return not path or (path in self._written and self._written[path].content is Original.FOLDER)

    def _is_intact(self, path: str) -> bool:
        try:
            return path in self._written and self._written[path].stamp == _stamp(f"{self.root}/{path}")
        except FileNotFoundError:
            return False

    def _keep_bytecode(self, path: str) -> None:
        """Take the bytecode at or beneath `path` into the layout."""
        folder, is_cache, name = f"/{path}/".partition("/__pycache__/")
        if not is_cache or (self.root / path).is_symlink():
            return
        for file in [self.root / path] if name else list((self.root / path).glob("*")):
            module = f"{folder}/{file.name.partition('.')[0]}.py"[1:]
            with suppress(OSError):
                if file.suffix == ".pyc" and stat.S_ISREG(file.lstat().st_mode) and self._is_intact(module):
                    compiled = str(file.relative_to(self.root))
                    self._layout.add_bytecode(module, compiled, file.read_bytes())
                    self._compiled_at[module] = (self.root / module).stat().st_mtime_ns
                    self._due.add(compiled)

    def _alert_cargo(self, changes: Changes) -> None:
        """Cargo looks only at the files that its last build read. So when others come or go, renew those."""
        paths = {path for path, text in changes.items() if text is None or path not in self._layout.contents}
        for path in self._rust if paths != self._made_or_deleted else ():
            if path in self._written:
                self._remove(path)
        self._made_or_deleted = paths

    def _remove(self, path: str) -> None:
        discard(self.root / path)
        self._held[parent(path)].discard(path)
        gone = [path]
        for each in gone:
            gone += self._held.pop(each, ())
            self._written.pop(each, None)
            self._watch.drop(each)
        self._due.update(gone)

    def _write(self, path: str, content: Content) -> None:
        target = f"{self.root}/{path}"
        match content:
            case Original.FOLDER:
                Path(target).mkdir()
            case Original.FILE:
                _copy(f"{self._source}/{path}", target)
                # Bytecode needs its source to keep its mtime. Compilers need a restored file to be new.
                if mtime := self._compiled_at.get(path):
                    os.utime(target, ns=(mtime, mtime))
            case Link():
                Path(target).symlink_to(content.target)
            case bytes():
                Path(target).write_bytes(content)
            case str():
                write_changed(Path(target), content, self._source / path)
        self._written[path] = _Written(content, _stamp(target))
        self._held[parent(path)].add(path)


def _copy(source: str, target: str) -> None:
    """Like `shutil.copy`, without its many looks at the two paths."""
    with open(source, "rb", 0) as original, open(target, "xb") as copy:  # noqa: PTH123
        os.fchmod(copy.fileno(), os.fstat(original.fileno()).st_mode)
        shutil.copyfileobj(original, copy)


def _stamp(path: str) -> tuple[int, ...]:
    # A folder's times change with every cache file. A file's ctime cannot be set, so no write can hide.
    status = os.lstat(path)
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)
    return status.st_mode, status.st_ino, status.st_size, status.st_ctime_ns

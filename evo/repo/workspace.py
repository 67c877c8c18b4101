"""Workspaces: folders that hold one candidate after another."""

import glob
import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

from evo.core.candidate import Changes, encode
from evo.repo.scratch import remove


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    # No process can set ctime, so no write can hide. A folder's own times change with every cache file.
    return (status.st_mode,) if stat.S_ISDIR(status.st_mode) else (status.st_mode, status.st_ctime_ns)


class Workspace:
    """A working copy of `source` at `root`. `links` are large read-only folders, linked and not copied."""

    def __init__(self, source: Path, root: Path, links: Mapping[str, Path]) -> None:
        self.root = root
        self._source = source
        self._links = links
        self._stamps: dict[str, tuple[int, ...]] = {}
        self._held: Changes = {}
        self._original = sorted({*self._walk(source), *links})
        root.mkdir(parents=True)

    def checkout(self, changes: Changes) -> None:
        """Make the folder hold the source with `changes`, undoing whatever the last commands wrote there."""
        for path in self._held.keys() | changes.keys():
            if path not in self._held or path not in changes or self._held[path] != changes[path]:
                self._stamps.pop(path, None)
        wanted = {*self._original, *changes, *(str(up) for path in changes for up in Path(path).parents[:-1])}
        wanted -= {path for path, text in changes.items() if text is None}
        self.root.chmod(0o700)
        intact: set[str] = set()
        self._sweep("", wanted, intact)
        for path in sorted(wanted - intact):
            self._write(path, changes.get(path))
        self._held = changes

    def _sweep(self, folder: str, wanted: set[str], intact: set[str]) -> None:
        """Delete all that is not wanted or not as we left it, so that no later write follows a link."""
        with os.scandir(self.root / folder) as listing:
            entries = list(listing)
        for entry in entries:
            path = folder + entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            if path in wanted and self._stamps.get(path) == _stamp(entry.stat(follow_symlinks=False)):
                intact.add(path)
                if is_folder:
                    self._sweep(f"{path}/", wanted, intact)
            elif not (is_folder and entry.name == "__pycache__" and os.access(entry, os.R_OK | os.W_OK)):
                remove(Path(entry))

    def _write(self, path: str, text: str | None) -> None:
        source, target = self._source / path, self.root / path
        if text is not None:
            target.write_bytes(encode(text))
            if source.is_file():
                shutil.copymode(source, target)
        elif path in self._links:
            target.symlink_to(self._links[path])
        elif source.is_symlink() or source.is_file():
            shutil.copy(source, target, follow_symlinks=False)
        else:
            target.mkdir()
        self._stamps[path] = _stamp(target.lstat())
        # Python trusts bytecode by the source's size and whole-second mtime, which a quick rewrite keeps.
        if target.suffix == ".py":
            for stale in (target.parent / "__pycache__").glob(f"{glob.escape(target.stem)}.*"):
                remove(stale)

    def _walk(self, source: Path) -> list[str]:
        found: list[str] = []
        for folder, folders, files in os.walk(source):
            prefix = "" if folder == str(source) else f"{Path(folder).relative_to(source)}/"
            folders[:] = [
                name for name in folders if name != "__pycache__" and prefix + name not in self._links
            ]
            found += (prefix + name for name in (*folders, *files))
        return found

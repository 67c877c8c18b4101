"""Measures and removes what a run has written."""

from __future__ import annotations

import itertools
import os
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_SMALLEST = 4096
"""What a file counts for at least, so that empty files are not free."""
_CLOCK_TICK = 0.01
"""Files are stamped by a coarse clock, which lags by up to this."""


class Meter:
    """The bytes that a run has written in some folders.

    A walk costs as much as the folders are large. So it waits until their file systems have lost `step`
    bytes of free space, to this run or to anyone else.
    """

    def __init__(self, folders: list[Path], step: int) -> None:
        self._folders = folders
        self._step = step
        self._since = time.time() - _CLOCK_TICK
        self._free = self._free_space()
        self._lost = self._written = 0

    def read(self) -> int:
        """The size of the files that changed since the meter was made, as of the last walk."""
        before, self._free = self._free, self._free_space()
        self._lost += sum(max(0, before.get(device, 0) - free) for device, free in self._free.items())
        if self._lost >= self._step:
            try:
                files = itertools.chain.from_iterable(map(_walk, self._folders))
                self._written = size(file for file in files if file.st_ctime >= self._since)
            except OSError:  # A locked or very deep folder must not hide what it holds.
                self._written += self._lost
            self._lost = 0
        return self._written

    def _free_space(self) -> dict[int, int]:
        free = {}
        for folder in self._folders:
            with suppress(OSError):
                system = os.statvfs(folder)
                free[folder.stat().st_dev] = system.f_bfree * system.f_frsize + system.f_ffree * _SMALLEST
        return free


def size(files: Iterable[os.stat_result]) -> int:
    """The space that files take, each counted once however many names it has."""
    return sum({(file.st_dev, file.st_ino): max(file.st_blocks * 512, _SMALLEST) for file in files}.values())


def _walk(top: Path) -> Iterator[os.stat_result]:
    pending, device = [str(top)], top.stat().st_dev
    while pending:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    file = entry.stat(follow_symlinks=False)
                    if file.st_dev == device:
                        yield file
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)


def empty(folder: Path, keep: Container[Path] = ()) -> None:
    """Remove all that `folder` holds but `keep`, whatever its modes and its depth."""
    pending = [path for path in folder.iterdir() if path not in keep]
    while pending:
        path = pending.pop()
        if not _is_folder(path):
            path.unlink()
            continue
        path.chmod(0o700)
        for child in list(path.iterdir()):
            if _is_folder(child):  # Moved to the top, so that no path grows too long to name.
                child.chmod(0o700)
                pending.append(child.rename(folder / os.urandom(8).hex()))
            else:
                child.unlink()
        path.rmdir()


def discard(path: Path) -> None:
    """Remove whatever a run has left at `path`, if anything."""
    if _is_folder(path):
        path.chmod(0o700)
        empty(path)
        path.rmdir()
    else:
        path.unlink(missing_ok=True)


def _is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()

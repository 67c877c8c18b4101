"""Hearing from the kernel which of a folder's files were touched, so that the others need no look."""

import posixpath
import sys
import weakref
from _thread import start_new_thread
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING or sys.platform == "linux":
    from inotify_simple import INotify, flags  # type: ignore[import-untyped]

    _ANY = flags.ATTRIB | flags.MOVE_SELF | flags.DELETE_SELF | flags.DONT_FOLLOW
    _FOLDER = _ANY | flags.CREATE | flags.MOVED_TO
    # A write through a mapping is reported only as the file is opened and closed.
    _FILE = _ANY | flags.MODIFY | flags.OPEN | flags.CLOSE_WRITE


class News(NamedTuple):
    """What happened since the last news."""

    changed: set[str]
    """Paths that were written, moved, linked or deleted, or got other attributes."""
    doubtful: set[str]
    """Paths that were opened, or that something was put at."""
    complete: bool
    """Whether all other paths are known to be untouched."""


class Watch:
    """inotify on each file and folder beneath `root`. Without it, no news is complete.

    Watching the folders alone would miss a write through a hard link in some other folder.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._paths: dict[int, str] = {}
        self._watches: dict[str, int] = {}
        self._inotify: INotify | None = None
        if sys.platform == "linux":
            with suppress(OSError):
                self._inotify = INotify()
                # The kernel takes some 20 ms to close it, for which no search should stand still.
                weakref.finalize(self, start_new_thread, self._inotify.close, ()).atexit = False

    def add(self, path: str, *, folder: bool) -> None:
        """Watch what now stands at `path`."""
        if self._inotify:
            try:
                watch = self._inotify.add_watch(f"{self._root}/{path}", _FOLDER if folder else _FILE)
            except OSError:  # The user's watches are used up. Their editor needs some too.
                self._inotify.close()
                self._inotify = None
            else:
                self._paths[watch], self._watches[path] = path, watch

    def drop(self, path: str) -> None:
        """Hear no more of what stood at `path`."""
        self._paths.pop(self._watches.pop(path, 0), None)

    def news(self) -> News:
        """Take in the kernel's events."""
        changed, doubtful, complete = set[str](), set[str](), bool(self._inotify)
        for watch, mask, _, name in self._inotify.read(timeout=0) if self._inotify else ():
            if mask & flags.Q_OVERFLOW:
                complete = False
            elif (path := self._paths.get(watch)) is None:
                continue
            elif name:
                doubtful.add(posixpath.join(path, name))
            else:
                (doubtful if mask == flags.OPEN else changed).add(path)
        return News(changed, doubtful, complete)

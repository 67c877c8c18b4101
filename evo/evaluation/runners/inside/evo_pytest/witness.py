"""Notes which of the repository's functions run, and the other ways in which its code can have an effect."""

from __future__ import annotations

import sys
import threading
from contextlib import suppress
from os import P_ALL, WEXITED, WNOHANG, WNOWAIT, PathLike, fsdecode, waitid
from os.path import abspath
from resource import RUSAGE_CHILDREN, getrusage
from types import CodeType, FrameType
from typing import Any

from .repository import Repository

_ONLY_QUOTING = {"warnings", "_py_warnings", "doctest"}


class Witness:
    """Watches from `start` to `stop`."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._watching = False
        sys.addaudithook(self._on_event)

    def start(self) -> None:
        """Forget what was seen, and watch all threads."""
        self.ran: dict[int, CodeType] = {}
        """By identity, since equal code may stand in two files."""
        self.loaders: dict[int, object] = {}
        """What loaded each module among `ran`."""
        self.read: set[str] = set()
        """The Python files that were opened as text, as `inspect.getsource` does."""
        self._faults = getrusage(RUSAGE_CHILDREN).ru_minflt
        self._watching = True
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def stop(self) -> bool:
        """Whether all was seen: tracing stayed on, and no other process ran."""
        traced = sys.gettrace() == self._on_call
        sys.settrace(None)
        threading.settrace(None)
        self._watching = False
        with suppress(ChildProcessError):
            waitid(P_ALL, 0, WEXITED | WNOHANG | WNOWAIT)
            return False
        return traced and self._faults == getrusage(RUSAGE_CHILDREN).ru_minflt

    def places(self) -> dict[str, list[int]]:
        """By path, the first lines of the functions that ran, and 0 if the file was read."""
        places: dict[str, list[int]] = {}
        ran = [(code.co_filename, code.co_firstlineno) for code in self.ran.values()]
        for file, number in [*ran, *((file, 0) for file in self.read)]:
            path = self._repository.behind(file)
            if path:
                places.setdefault(path, []).append(number)
        return places

    def _on_call(self, frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        if code.co_filename[:1] != "/" or code.co_filename.startswith(self._repository.root):
            self.ran[id(code)] = code
            if code.co_name == "<module>":
                self.loaders[id(code)] = frame.f_globals.get("__loader__")

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._watching and isinstance(arguments[0], (str, bytes, PathLike)):
            file = fsdecode(arguments[0])
            if file.endswith(".py") and not _is_harmless(sys._getframe(1)):
                self.read.add(abspath(file))  # noqa: PTH100


def _is_harmless(opener: FrameType) -> bool:
    """Whether a file is opened to be imported, or to word a warning or a doctest's failure."""
    names, frame = [], opener
    for _ in range(8):
        names.append(frame.f_globals.get("__name__"))
        frame = frame.f_back or frame
    importing = opener.f_code.co_name == "get_data" and "importlib" in opener.f_code.co_filename
    return importing or ("linecache" in names and not _ONLY_QUOTING.isdisjoint(names))

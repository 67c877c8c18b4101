"""An append-only file of JSON lines, found again by place and key."""

import fcntl
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import TypeVar

from evo.core.candidate import plain
from evo.core.errors import InputError, MachineryError
from evo.journal.index import Index
from evo.journal.reading import FILE_NAME, Entry, read, read_on

_LOOKS = 10
"""`is_held` takes the lock for an instant, so a writer tries for it so many times."""

T = TypeVar("T")
Listener = Callable[[Entry], None]

_to_json = json.JSONEncoder(default=plain, separators=(",", ":")).encode


class Journal:
    """The journal of one run, open for writing. Only one process can hold it at a time.

    `listeners` are shown every entry, old and new.
    """

    def __init__(self, folder: Path, *listeners: Listener) -> None:
        self.folder = folder
        self._listeners = list(listeners)
        self._end = self._kept_free = self._pauses = 0
        self._paused_at: float | None = None
        with ExitStack() as files:
            self._index = files.enter_context(closing(Index()))
            self._file = files.enter_context((folder / FILE_NAME).open("a+b", buffering=0))
            self._began = time.monotonic() - self._load()
            self._ballast = files.enter_context(tempfile.TemporaryFile(dir=folder, buffering=0))
            self._files = files.pop_all()

    def _load(self) -> float:
        """Take the journal over, and return the seconds that the run has had."""
        for _ in range(_LOOKS):
            with suppress(BlockingIOError):
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.02)
        else:
            raise InputError(f"Another process is running {self.folder}. Wait for it, or stop it.")
        elapsed = 0.0
        for entry, end in read_on(self.folder, 0):
            self._take(entry, end - self._end)
            elapsed = entry.seconds
        self._file.truncate(self._end)
        return elapsed

    @property
    def seconds(self) -> float:
        """Running time so far, summed over resumes."""
        return (self._paused_at or time.monotonic()) - self._began

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time that the block takes is no running time."""
        self._pauses += 1
        self._paused_at = self._paused_at or time.monotonic()
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._began, self._paused_at = time.monotonic() - self.seconds, None

    def find(self, kind: type[T], place: str, key: str) -> T | None:
        """The record that was written with this place and key, if any."""
        if span := self._index.get((kind.__name__, place, key)):
            return Entry.of(os.pread(self._file.fileno(), *span)).parse(kind)
        return None

    def append(self, place: str, key: str, record: object) -> None:
        """Write `record`, a dataclass, unless it is there already. After that no kill can lose it."""
        kind = type(record).__name__
        if self._index.get((kind, place, key)):
            return
        fields = {"kind": kind, "place": place, "key": key, "seconds": round(self.seconds, 3), "data": record}
        line = f"{_to_json(fields)}\n".encode()
        self._extend(self._file, self._end, line)
        self._take(Entry.of(line), len(line))

    @contextmanager
    def room(self, size: int) -> Iterator[None]:
        """Keeps `size` bytes of the disk for a record that is appended right after the block."""
        self._extend(self._ballast, self._kept_free, bytes(size))
        self._kept_free += size
        try:
            yield
        finally:
            self._kept_free -= size
            self._ballast.truncate(self._kept_free)

    def follow(self, *listeners: Listener, only: type | None = None) -> None:
        """Show the `listeners` every entry so far, and from now on each new one; or `only` one kind."""

        def show(entry: Entry) -> None:
            if only is None or entry.holds(only):
                for listener in listeners:
                    listener(entry)

        for entry in read(self.folder, only) if only else read(self.folder):
            show(entry)
        self.listen(show)

    def listen(self, listener: Listener) -> None:
        """Show `listener` each entry from now on."""
        self._listeners.append(listener)

    def close(self) -> None:
        """Let go of the journal."""
        self._files.close()

    def _extend(self, file: FileIO, end: int, data: bytes) -> None:
        """Write all of `data` at `end`, or none of it."""
        try:
            written = 0
            while written < len(data):
                written += os.pwrite(file.fileno(), data[written:], end + written)
        except OSError as error:
            file.truncate(end)
            raise cannot_write(self.folder / FILE_NAME, error) from error

    def _take(self, entry: Entry, length: int) -> None:
        self._index.add((entry.kind, entry.place, entry.key), length, self._end)
        self._end += length
        for listener in self._listeners:
            listener(entry)


def cannot_write(path: Path, error: OSError) -> MachineryError:
    """The error for a file of a run that the disk did not take."""
    return MachineryError(f"Cannot write {path}: {error.strerror}. Make room there, and resume the run.")

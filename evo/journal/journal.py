"""An append-only file of JSON lines, found again by place and key."""

import fcntl
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from io import FileIO
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

from evo.core.candidate import plain
from evo.core.errors import InputError, MachineryError
from evo.journal.index import Index

FILE_NAME = "journal.jsonl"
FORMAT = 1
_OPENING = b'{"kind":"Header"'
_BUFFER = 2**18

T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    """One line of the journal."""

    kind: str
    """The name of the record's class."""
    place: str
    """Where in the strategy it arose, such as ``propose/12``."""
    key: str
    """The hash of the request, or of the record itself when nothing was asked."""
    seconds: float
    """Running time of the run when it was written, summed over resumes."""
    data: Mapping[str, Any]

    def holds(self, kind: type) -> bool:
        """Whether its record is a `kind`."""
        return self.kind == kind.__name__

    def parse(self, kind: type[T]) -> T:
        """Its record, as an object."""
        return cast("T", _adapter(kind).validate_python(self.data))


Listener = Callable[[Entry], None]

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
_to_json = json.JSONEncoder(default=plain, separators=(",", ":")).encode


def read(folder: Path, only: type | None = None) -> Iterator[Entry]:
    """The entries of a run's journal, which may still be growing; or `only` those of one kind."""
    return (entry for entry, _ in _lines(folder / FILE_NAME, only))


def _lines(path: Path, only: type | None = None) -> Iterator[tuple[Entry, int]]:
    """Each entry with its length in bytes. A last line without its end was torn, and is left out."""
    wanted = f'{{"kind":"{only.__name__}"'.encode() if only else b""
    with path.open("rb", _BUFFER) as file:
        for number, line in enumerate(file, 1):
            if number == 1 and not _OPENING.startswith(line[: len(_OPENING)]):
                raise InputError(f"{path} is not a journal of evo's. Name another folder.")
            if not line.endswith(b"\n"):
                return
            if not line.startswith(wanted):
                continue
            try:
                entry = _entry(line)
            except (ValueError, TypeError):
                raise InputError(f"Line {number} of {path} is damaged. Delete that line to go on.") from None
            if number == 1 and entry.data.get("format") != FORMAT:
                raise InputError(f"{path} is not in journal format {FORMAT}. Upgrade evo to open it.")
            yield entry, len(line)


def _entry(line: bytes) -> Entry:
    return Entry(**json.loads(line.decode()))


class Journal:
    """The journal of one run, open for writing. Only one process can hold it at a time.

    `listeners` are shown every entry, old and new.
    """

    def __init__(self, folder: Path, *listeners: Listener) -> None:
        self.folder = folder
        self._listeners = list(listeners)
        self._end = self._kept_free = 0
        with ExitStack() as files:
            self._index = files.enter_context(closing(Index()))
            self._file = files.enter_context((folder / FILE_NAME).open("a+b", buffering=0))
            self._began = time.monotonic() - self._load()
            self._ballast = files.enter_context(tempfile.TemporaryFile(dir=folder, buffering=0))
            self._files = files.pop_all()

    def _load(self) -> float:
        """Take the journal over, and return the seconds that the run has had."""
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another process is running {self.folder}. Wait for it, or stop it.") from None
        elapsed = 0.0
        for entry, length in _lines(self.folder / FILE_NAME):
            self._take(entry, length)
            elapsed = entry.seconds
        self._file.truncate(self._end)
        return elapsed

    @property
    def seconds(self) -> float:
        """Running time so far, summed over resumes."""
        return time.monotonic() - self._began

    def find(self, kind: type[T], place: str, key: str) -> T | None:
        """The record that was written with this place and key, if any."""
        if span := self._index.get((kind.__name__, place, key)):
            return _entry(os.pread(self._file.fileno(), *span)).parse(kind)
        return None

    def append(self, place: str, key: str, record: object) -> None:
        """Write `record`, a dataclass, unless it is there already. After that no kill can lose it."""
        kind = type(record).__name__
        if self._index.get((kind, place, key)):
            return
        fields = {"kind": kind, "place": place, "key": key, "seconds": round(self.seconds, 3), "data": record}
        line = f"{_to_json(fields)}\n".encode()
        self._extend(self._file, self._end, line)
        self._take(_entry(line), len(line))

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

        for entry in read(self.folder, only):
            show(entry)
        self._listeners.append(show)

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

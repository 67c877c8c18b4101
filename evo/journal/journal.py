"""An append-only file of JSON lines, found again by place and key."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

from evo.core.candidate import plain
from evo.core.errors import InputError, MachineryError

FILE_NAME = "journal.jsonl"
FORMAT = 1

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


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def read(folder: Path) -> Iterator[Entry]:
    """The entries of a run's journal, which may still be growing."""
    return (entry for entry, _ in _lines(folder / FILE_NAME))


def _lines(path: Path) -> Iterator[tuple[Entry, int]]:
    """Each entry with its length in bytes. A last line without its end was torn, and is left out."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                return
            try:
                entry = Entry(**json.loads(line))
            except (ValueError, TypeError):
                raise InputError(f"Line {number} of {path} is damaged. Delete that line to go on.") from None
            if number == 1 and entry.data.get("format") != FORMAT:
                raise InputError(f"{path} is not in journal format {FORMAT}. Upgrade evo to open it.")
            yield entry, len(line)


class Journal:
    """The journal of one run, open for writing. Only one process can hold it at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file = os.open(folder / FILE_NAME, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
        self._spans: dict[tuple[str, str, str], tuple[int, int]] = {}
        self._listeners: list[Callable[[Entry], None]] = []
        self._end = 0
        self._began = time.monotonic()
        try:
            self._load()
        except BaseException:
            os.close(self._file)
            raise

    def _load(self) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another process is running {self.folder}. Wait for it, or stop it.") from None
        elapsed = 0.0
        for entry, length in _lines(self.folder / FILE_NAME):
            self._index(entry, length)
            elapsed = entry.seconds
        os.ftruncate(self._file, self._end)
        self._began = time.monotonic() - elapsed

    @property
    def seconds(self) -> float:
        """Running time so far, summed over resumes."""
        return time.monotonic() - self._began

    def find(self, kind: type[T], place: str, key: str) -> T | None:
        """The record that was written with this place and key, if any."""
        span = self._spans.get((kind.__name__, place, key))
        return None if span is None else Entry(**json.loads(os.pread(self._file, *span))).parse(kind)

    def append(self, place: str, key: str, record: object) -> None:
        """Write `record`, a dataclass, unless it is there already. It is on disk when this returns."""
        kind = type(record).__name__
        if (kind, place, key) in self._spans:
            return
        fields = {"kind": kind, "place": place, "key": key, "seconds": round(self.seconds, 3), "data": record}
        line = json.dumps(fields, default=plain, separators=(",", ":")).encode() + b"\n"
        try:
            rest = memoryview(line)
            while rest:
                rest = rest[os.write(self._file, rest) :]
        except OSError as error:
            os.ftruncate(self._file, self._end)
            raise MachineryError(f"Cannot write the journal in {self.folder}: {error.strerror}.") from error
        entry = Entry(**json.loads(line))
        self._index(entry, len(line))
        for listener in self._listeners:
            listener(entry)

    def follow(self, *listeners: Callable[[Entry], None]) -> None:
        """Show the `listeners` every entry so far, and from now on each new one."""
        for entry in read(self.folder):
            for listener in listeners:
                listener(entry)
        self._listeners += listeners

    def close(self) -> None:
        """Let go of the journal."""
        os.close(self._file)

    def _index(self, entry: Entry, length: int) -> None:
        self._spans[entry.kind, entry.place, entry.key] = (length, self._end)
        self._end += length

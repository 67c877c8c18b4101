"""Reading a journal, which another process may still be writing."""

import fcntl
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

from evo.core.errors import InputError

FILE_NAME = "journal.jsonl"
FORMAT = 1
_OPENING = b'{"kind":"Header"'
_BUFFER = 2**18

T = TypeVar("T")

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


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

    @classmethod
    def of(cls, line: bytes) -> "Entry":
        """The entry that is written as `line`."""
        return cls(**json.loads(line.decode()))


def opening(kind: type, place: str | None = None, key: str | None = None) -> bytes:
    """How the line of an entry begins. Looking for that is many times quicker than parsing each."""
    known = {"kind": kind.__name__, "place": place, "key": key}
    text = json.dumps({name: value for name, value in known.items() if value}, separators=(",", ":"))
    return text.removesuffix("}").encode()


def read(folder: Path, *only: type) -> Iterator[Entry]:
    """The entries of a run's journal; or `only` those of some kinds."""
    return (entry for entry, _ in read_on(folder, 0, *map(opening, only)))


def read_on(folder: Path, start: int, *openings: bytes) -> Iterator[tuple[Entry, int]]:
    """From the byte `start`, the entries with one of the `openings`, or all; each with where it ends.

    A last line without its end was torn, or is being written, and is left out.
    """
    path, end, wanted = folder / FILE_NAME, start, openings or b""
    with path.open("rb", _BUFFER) as file:
        file.seek(start)
        for line in file:
            is_first, end = not end, end + len(line)
            if is_first and not _OPENING.startswith(line[: len(_OPENING)]):
                raise InputError(f"{path} is not a journal of evo's. Name another folder.")
            if not line.endswith(b"\n"):
                return
            if not line.startswith(wanted):
                continue
            try:
                entry = Entry.of(line)
            except (ValueError, TypeError):
                file.seek(0)
                number = file.read(end).count(b"\n")
                raise InputError(f"Line {number} of {path} is damaged. Delete that line to go on.") from None
            if is_first and entry.data.get("format") != FORMAT:
                raise InputError(f"{path} is not in journal format {FORMAT}. Upgrade evo to open it.")
            yield entry, end


def is_held(folder: Path) -> bool:
    """Whether a process has the journal open for writing: the run is live."""
    return is_locked(folder / FILE_NAME)


def is_locked(path: Path) -> bool:
    """Whether a process holds the lock of a file. Unlike two who take it, two who ask do not collide."""
    try:
        with path.open("rb", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False

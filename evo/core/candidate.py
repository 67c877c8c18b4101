"""Candidates: immutable overlays of changed files on a task's snapshot."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property

Files = Mapping[str, str]
"""Text by POSIX path, relative to the repository. The text is `decode`d, so it keeps every byte."""

Changes = Mapping[str, str | None]
"""The whole new text of each changed file; `None` deletes the file."""


def decode(data: bytes) -> str:
    """Text that `encode` turns back into the same bytes, whatever their encoding and line ends."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    """The bytes that `decode` read."""
    return text.encode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """`text` as people and models are shown it: bytes that are not UTF-8 become U+FFFD."""
    return encode(text).decode("utf-8", "replace")


def plain(value: object) -> object:
    """The `default` for `json.dumps` that writes evo's dataclasses."""
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, frozenset):
        return sorted(value)
    raise TypeError(f"A {type(value).__name__} cannot be written as JSON.")


def digest(value: object) -> str:
    """A short, stable hash of a JSON value or a dataclass."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=plain).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Candidate(Mapping[str, str]):
    """The repository as a patch leaves it: `candidate[path]` is the text of any of its files."""

    base: Files = field(repr=False)
    changes: Changes = field(default_factory=dict)

    @cached_property
    def id(self) -> str:
        """Equal for equal changes, however they came about."""
        return digest(dict(self.changes))

    def changed(self, changes: Changes) -> "Candidate":
        """This candidate with `changes` on top. A file that is back to its original is no change."""
        merged = sorted({**self.changes, **changes}.items())
        return Candidate(self.base, {path: text for path, text in merged if text != self.base.get(path)})

    def since(self, base: "Candidate") -> "Candidate":
        """This one as a patch on `base`, so that a line which it only inherits conflicts with nothing."""
        return Candidate(base).changed({path: self.get(path) for path in (*base.changes, *self.changes)})

    def __getitem__(self, path: str) -> str:
        text = self.changes[path] if path in self.changes else self.base[path]
        if text is None:
            raise KeyError(path)
        return text

    def __contains__(self, path: object) -> bool:
        if isinstance(path, str) and path in self.changes:
            return self.changes[path] is not None
        return path in self.base

    def __iter__(self) -> Iterator[str]:
        yield from (path for path in self.base if path not in self.changes)
        yield from (path for path, text in self.changes.items() if text is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Candidate) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

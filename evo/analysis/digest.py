"""A run's digest: the few kilobytes of its journal that statistics need.

It is kept beside the journal, and believed only while the journal is the one that it was made from.
"""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evo import journal

FILE_NAME = "digest.json"
REVISION = 5
"""Raise it with any change to what a digest holds."""
UNITS = {
    "usd": "dollars",
    "tokens": "tokens",
    "model_calls": "model calls",
    "seconds": "seconds",
    "candidates": "candidates",
}
"""The units of cost, with their names in prose."""
COSTS = tuple(UNITS)
OUTCOMES = ("judged", "repeat", "refused")
COLUMNS = {
    "stages": ("stage", "reached", "stopped", "seconds"),
    "tallies": ("generation", "operator", "tier", "model", "proposed", *OUTCOMES, "gained", "tokens", "usd"),
    "calls": ("model", "purpose", "calls", "tokens", "usd"),
    "parts": ("role", "name", "calls", "tokens", "usd"),
    "ratings": ("reviewer", "candidate", "ratings", "hidden_passed"),
}
_SAMPLE = 4096

Row = dict[str, Any]


@dataclass(frozen=True)
class Digest:
    """Plain JSON values. The rows of the tables that `COLUMNS` names are in its order."""

    run: Row
    identity: Row = field(default_factory=dict)
    budget: Row | None = None
    """`None` until the run has ended."""
    generations: list[Row] = field(default_factory=list)
    stages: list[list[Any]] = field(default_factory=list)
    tallies: list[list[Any]] = field(default_factory=list)
    calls: list[list[Any]] = field(default_factory=list)
    parts: list[list[Any]] = field(default_factory=list)
    ratings: list[list[Any]] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    """Of the patch that was handed in."""
    winner: str | None = None
    """The candidate that was handed in, as it was before it was minimised."""
    verdict: str | None = None
    question: Row | None = None
    """The `Question` that has no answer yet, with its `key`."""

    def rows(self, table: str) -> list[Row]:
        """The rows of a table, with the names of its columns."""
        return [dict(zip(COLUMNS[table], row, strict=True)) for row in getattr(self, table)]

    @property
    def accepted(self) -> bool:
        """Solved, and not refuted. Hidden tests grade only a run that comes to its end."""
        run = self.run
        return run["status"] == "finished" and run["solved"] and run["hidden_passed"] is not False

    @property
    def plan_only(self) -> bool:
        """Whether it was asked for no patch, and so can neither solve its task nor fail to."""
        return bool(self.identity.get("plan.only")) or self.run.get("stop_reason") == "planned"


def stored(folder: Path) -> Digest | None:
    """The digest in `folder`, unless it is missing, damaged, or not of the journal as it is now."""
    with suppress(OSError, ValueError, TypeError):
        then, fields = json.loads((folder / FILE_NAME).read_bytes())
        if then == stamp(folder):
            return Digest(**fields)
    return None


def store(folder: Path, journal_stamp: list[int], digest: Digest) -> None:
    """Keep the digest of the journal that had this stamp."""
    with suppress(OSError):  # It only saves time, and half of one is not believed.
        (folder / FILE_NAME).unlink(missing_ok=True)  # It could be a link that came with a clone.
        (folder / FILE_NAME).write_text(json.dumps([journal_stamp, vars(digest)], separators=(",", ":")))


def stamp(folder: Path) -> list[int]:
    """A journal only grows, and begins with its run's id. Unlike a file's time, this survives a copy."""
    with (folder / journal.FILE_NAME).open("rb", buffering=0) as file:
        head, size = file.read(_SAMPLE), file.seek(0, os.SEEK_END)
        return [REVISION, size, zlib.crc32(head + os.pread(file.fileno(), _SAMPLE, max(size - _SAMPLE, 0)))]


def known_sum(amounts: Iterable[float | None]) -> float | None:
    """Unknown, if any part is."""
    parts = list(amounts)
    return None if None in parts else sum(filter(None, parts))

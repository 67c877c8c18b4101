"""The blocks of a document."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

MOST_ROWS = 200
"""That a table shows. Its CSV file has all."""


@dataclass(frozen=True)
class Heading:
    """The title, at level 1, or a section's."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    text: str
    strong: bool = False


@dataclass(frozen=True)
class Notes:
    """A list that must not be overlooked."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Code:
    """Text whose lines are kept."""

    text: str
    language: str = ""


@dataclass(frozen=True)
class Picture:
    """A PNG file, which Markdown links to by `path` and HTML embeds."""

    path: str
    caption: str
    png: bytes


@dataclass(frozen=True)
class Column:
    """A heading, and how a row is shown under it."""

    heading: str
    show: Callable[[Mapping[str, Any]], str]
    numeric: bool = True
    detail: bool = False
    """A narrow terminal may leave it out."""


@dataclass(frozen=True)
class Table:
    """Programs get the `rows` as they are, in full precision; people get the `columns`."""

    name: str
    """Of its files."""
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]

    @property
    def cells(self) -> list[list[str]]:
        """The rows that are shown, each cell on one line."""
        return [[" ".join(each.show(row).split()) for each in self.columns] for row in self.rows[:MOST_ROWS]]

    @property
    def full_caption(self) -> str:
        """The caption, which also owns up to rows that are not shown."""
        cut = f" These are the first {MOST_ROWS} of {len(self.rows):,} rows; {self.name}.csv has all."
        return self.caption + cut * (len(self.rows) > MOST_ROWS)


Block = Heading | Paragraph | Notes | Code | Picture | Table

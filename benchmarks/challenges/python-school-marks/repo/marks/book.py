"""The entries of the mark book."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, order=True)
class Mark:
    points: int
    out_of: int

    @property
    def percent(self) -> Fraction:
        return Fraction(100 * self.points, self.out_of)


def read_points(text: str) -> int | None:
    return None if text == "-" else int(text)


def read_marks(row: str) -> list[Mark]:
    """The marked work in a row such as "7/10 -/10 18/25"."""
    marks = []
    for entry in row.split():
        text, out_of = entry.split("/")
        points = read_points(text)
        if points:
            marks.append(Mark(points, int(out_of)))
    return marks

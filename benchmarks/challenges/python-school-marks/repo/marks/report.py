"""The line that goes home to the parents."""

from marks.averages import overall, without_weakest
from marks.book import read_marks

GRADES = [(85, "A"), (70, "B"), (55, "C"), (40, "D")]


def grade(percent: int) -> str:
    return next((letter for lowest, letter in GRADES if percent >= lowest), "F")


def result(homework: str, exams: str) -> str:
    """A pupil's result, such as "72% B", from their two rows of the mark book."""
    exact = overall({"homework": without_weakest(read_marks(homework)), "exams": read_marks(exams)})
    if not exact:
        return "no result"
    percent = round(exact)
    return f"{percent}% {grade(percent)}"

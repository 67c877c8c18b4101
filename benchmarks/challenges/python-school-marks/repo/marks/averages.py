"""From single marks to one percentage."""

from fractions import Fraction

from marks.book import Mark

WEIGHTS = {"homework": 40, "exams": 60}
ENOUGH_TO_DROP_ONE = 3


def without_weakest(marks: list[Mark]) -> list[Mark]:
    if len(marks) < ENOUGH_TO_DROP_ONE:
        return marks
    return sorted(marks)[1:]


def overall(work: dict[str, list[Mark]]) -> Fraction | None:
    means = {name: sum(mark.percent for mark in marks) / len(marks) for name, marks in work.items() if marks}
    if not means:
        return None
    return sum(WEIGHTS[name] * mean for name, mean in means.items()) / sum(WEIGHTS.values())

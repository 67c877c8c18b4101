"""Answers that are small enough for a model's context."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator

from evo.core.errors import InputError
from evo.serve.service.runs import RunRow, Status
from evo.serve.service.shape import Shape, Text

PAGE = 20_000
SHORT = 4000
"""Characters."""
_CUT = "\n[Cut short.]"


def _short(text: str) -> str:
    return text if len(text) <= SHORT else text[: SHORT - len(_CUT)] + _CUT


Short = Annotated[Text, AfterValidator(_short)]


class Line(Shape):
    """A run, in a list."""

    id: str
    status: Status
    accepted: bool
    """Solved, and not refuted by hidden tests."""
    task: Short
    strategy: Short
    models: Short
    started: Short | None
    tests_passed: int | None
    tests_total: int | None
    score: float | None
    candidates: int
    usd: float | None


class Question(Shape):
    """What a run asks of a person."""

    key: str
    text: Short
    detail: Short
    ticket: Short | None
    """If it asks for a merge: the ticket, whose diff is `detail`."""


class Brief(Line):
    """How a run stands."""

    folder: Text
    goal: Short | None
    budget: dict[Text, float | None]
    stop_reason: Short | None
    verdict: Short | None
    error: Short | None
    question: Question | None
    warnings: list[Short]
    """Such as that a test which fails already is taken to show the goal."""


class Latest(Shape):
    """Some of the runs."""

    runs: list[Line]
    total: int


class Page(Shape):
    """A part of a text."""

    text: str
    next_offset: int | None
    """`null` on the last page."""
    exact: bool
    """False if bytes that are not UTF-8 had to be replaced."""


def latest(runs: Sequence[RunRow], most: int) -> Latest:
    """The live ones, and then the newest."""
    ordered = sorted(runs, key=lambda each: (each.is_live, each.started or ""), reverse=True)
    return Latest(runs=[Line.model_validate(each) for each in ordered[:most]], total=len(runs))


def page(content: bytes, offset: int) -> Page:
    """What begins at the character `offset`. It ends with a whole line where it can."""
    text = content.decode(errors="replace")
    if offset > len(text):
        raise InputError(f"offset: there are only {len(text)} characters. Begin at 0.")
    end = offset + PAGE
    following = (text.rfind("\n", offset, end) + 1 or end) if end < len(text) else None
    return Page(text=text[offset:following], next_offset=following, exact=text.encode() == content)

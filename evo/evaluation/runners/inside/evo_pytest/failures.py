"""Describes an exception in a few lines, far faster than pytest renders a traceback."""

from __future__ import annotations

import linecache
import re
from traceback import format_exception_only, walk_tb
from unittest import SkipTest

import pytest

from .repository import Repository

_MAX_FRAMES = 20
_PADDING = re.compile(r"\n +(Use -v to get .*)?$|, use '-vv' to show$", re.MULTILINE)


class Hang(pytest.fail.Exception):  # type: ignore[misc,name-defined]
    """Raised into a test that has used up its time."""


def describe(error: BaseException, repository: Repository, message: str | None = None) -> dict[str, object]:
    """The `message` and `frames` of a failure: its first and last lines in the repository, and the error."""
    error = _unwrap(error)
    places = [(file, number) for file, number in _places(error) if repository.relative(file)]
    # Where a hanging test is stopped is a matter of chance, so that stays out of the message.
    quoted = [] if isinstance(error, Hang) else dict.fromkeys(places[:1] + places[-1:])
    lines = [f"{file}:{number}: {linecache.getline(file, number).strip()}" for file, number in quoted]
    frames = [(repository.relative(file), number) for file, number in dict.fromkeys(reversed(places))]
    return {"message": "\n".join([*lines, message or _summary(error)]), "frames": frames[:_MAX_FRAMES][::-1]}


def skipped_by_code_under_test(error: BaseException, repository: Repository) -> BaseException | None:
    """The skip or xfail behind `error`, if it was the code under test that raised it."""
    if isinstance(error.__context__, SkipTest):  # pytest raises its own in place of unittest's.
        error = error.__context__
    if not isinstance(error, (SkipTest, pytest.skip.Exception, pytest.xfail.Exception)):
        return None
    files = [file for file, _ in _places(error) if repository.relative(file)]
    return error if files and repository.is_under_test(files[-1]) else None


def _unwrap(error: BaseException) -> BaseException:
    """The error that pytest reworded when a test file or a conftest.py did not import."""
    reworded = type(error).__name__ in ("CollectError", "ConftestImportFailure")
    return error.__cause__ if reworded and error.__cause__ else error


def _places(error: BaseException) -> list[tuple[str, int]]:
    places = [(frame.f_code.co_filename, number or 1) for frame, number in walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    return places


def _summary(error: BaseException) -> str:
    if isinstance(error, Hang):
        return str(error)
    if isinstance(error, pytest.FixtureLookupError):
        return error.msg or f"fixture {error.argname!r} not found"
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    text = "".join(format_exception_only(type(error), error)).rstrip()
    text = _PADDING.sub("", text)
    for cause in filter(None, [error.__cause__, *getattr(error, "exceptions", ())]):
        text += "\nCaused by " + "".join(format_exception_only(type(cause), cause)).rstrip()
    return text

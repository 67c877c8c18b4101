"""One line of `evo doctor`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from evo.core.errors import EvoError

Status = Literal["ok", "note", "failed"]


@dataclass(frozen=True)
class Check:
    """What was found of one part. `failed` stops a run; a `note` does not. Both name the remedy."""

    name: str
    status: Status
    detail: str


class Note(str):
    """A detail that the user may want to act on."""


def attempt(name: str, action: Callable[[], str], *, on_error: Status = "failed") -> Check:
    """What `action` says, or the error that it raises."""
    try:
        detail = action()
    except EvoError as error:
        return Check(name, on_error, str(error))
    return Check(name, "note" if isinstance(detail, Note) else "ok", str(detail))

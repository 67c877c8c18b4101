"""Errors, by who can put them right. Each message names the cause and the remedy."""

import difflib
from collections.abc import Iterable


class EvoError(Exception):
    """A failure that evo understands. The command prints its message and exits with `status`."""

    status = 1


class InputError(EvoError):
    """A key, a task or a file that the user has to correct."""

    status = 2


class MachineryError(EvoError):
    """A part of evo's own machinery failed. This says nothing about a candidate, and is never scored."""


class ProviderError(EvoError):
    """A model's provider refused a call in a way that asking again cannot cure.

    `maybe_billed` is true when the request may have been served although no reply arrived.
    """

    def __init__(self, message: str, *, maybe_billed: bool = False) -> None:
        super().__init__(message)
        self.maybe_billed = maybe_billed


class TransientError(ProviderError):
    """A call failed in a way that may pass. `retry_after` is the seconds that the provider asks to wait."""

    def __init__(self, message: str, *, retry_after: float | None = None, maybe_billed: bool = False) -> None:
        super().__init__(message, maybe_billed=maybe_billed)
        self.retry_after = retry_after


class RefusedEditError(Exception):
    """An edit cannot be applied. The message is worded for its author, so that it can try again."""


def did_you_mean(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest of `valid`, or lists them when none is near."""
    choices = sorted(valid)
    if nearest := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(choices[:25])}{', ...' if choices[25:] else '.'}" if choices else ""

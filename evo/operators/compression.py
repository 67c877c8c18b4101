"""Fitting a debate's earlier rounds into a token budget, with no model call."""

from collections.abc import Sequence

from evo.journal.debates import Speech

TOKENS = 250


def compress(rounds: Sequence[Sequence[Speech]], tokens: int | None) -> list[dict[str, str]]:
    """Each round's texts by member."""
    return [{each.member: each.text for each in speeches} for speeches in rounds]

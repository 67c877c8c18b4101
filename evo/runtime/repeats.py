"""Telling which of the proposals that make the same candidate was launched first."""

from evo.runtime.turn import Turn


class RepeatError(Exception):
    """A proposal that was launched earlier has the same fingerprint."""


class Repeats:
    """Proposals arrive in any order. The earliest launch owns a fingerprint, whichever arrived first."""

    def __init__(self, start: str) -> None:
        self._owners = {start: -1}

    def claim(self, fingerprint: str, index: int) -> None:
        """Raise `RepeatError` if, as far as is known yet, proposal `index` is a repeat."""
        if self._owners.get(fingerprint, index) < index:
            raise RepeatError
        self._owners[fingerprint] = index

    async def uphold(self, fingerprint: str, index: int, turn: Turn) -> None:
        """As `claim`, but for good: the turns before `turn` end as their proposals make their claims."""
        async with turn:
            self.claim(fingerprint, index)

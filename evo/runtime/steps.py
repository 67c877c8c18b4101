"""Steps: whatever is costly or uncertain is done once, journaled, and read back ever after."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import TypeVar
from weakref import WeakValueDictionary

from evo.core.candidate import digest
from evo.core.errors import MachineryError
from evo.journal import Journal, Ledger
from evo.runtime.budget import Budget, Meter

T = TypeVar("T")
Proviso = Callable[[], Awaitable[None]]
log = logging.getLogger(__name__)

MACHINERY_ATTEMPTS = 3


class Steps:
    """Does steps against one journal and one budget. `ledger` must be following the journal."""

    def __init__(self, journal: Journal, ledger: Ledger, budget: Budget) -> None:
        self.journal = journal
        self.ledger = ledger
        self.budget = budget
        self.meter = Meter(budget, journal, ledger)
        self._doing: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def do(
        self,
        kind: type[T],
        place: str,
        request: object,
        action: Callable[[], Awaitable[T]],
        *,
        timed: bool,
        proviso: Proviso | None = None,
    ) -> T:
        """What `action` gave for `request` at `place`. A `timed` step is subject to `budget.minutes`.

        A step with a `proviso` starts at once, but counts only when that has returned. If it raises, the step
        leaves no trace.
        """
        key = digest(request)
        # Even a new result is read back, so that a replay sees exactly what the first run saw.
        while (found := self.journal.find(kind, place, key)) is None:
            # A proviso may wait for a proposal that asks for this same step, so it must hold no lock.
            async with nullcontext() if proviso else self._doing.setdefault((place, key), asyncio.Lock()):
                if self.journal.find(kind, place, key) is None:
                    async with self.meter.in_time() if timed else nullcontext():
                        result = await _persistently(action)
                    if type(result) is not kind:
                        raise TypeError(f"The step {place} must give a {kind.__name__}, and gave {result!r}.")
                    if proviso:
                        await proviso()
                    self.journal.append(place, key, result)
        return found


async def _persistently(action: Callable[[], Awaitable[T]]) -> T:
    for _ in range(MACHINERY_ATTEMPTS - 1):
        try:
            return await action()
        except MachineryError as error:
            log.warning("%s Trying again.", error)
    return await action()

"""Hard limits. A call reserves its worst case first, so no number of calls in flight can pass a cap."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Gt

from evo.core.model import Usage
from evo.journal import Journal, Ledger
from evo.journal.records import StopReason


@dataclass(frozen=True)
class Budget:
    """The most that a run may spend. `None` lifts a limit."""

    candidates: Annotated[int, Ge(0)] | None = None
    usd: Annotated[float, Ge(0)] | None = None
    tokens: Annotated[int, Ge(0)] | None = None
    minutes: Annotated[float, Gt(0)] | None = None


class BudgetReachedError(Exception):
    """A step cannot be paid for. The search ends normally, with the best that it has."""

    def __init__(self, limit: StopReason) -> None:
        super().__init__(f"budget.{limit} is used up")
        self.limit: StopReason = limit


class Meter:
    """Holds new steps to a budget. What is already in the journal is paid for, and never comes here."""

    def __init__(self, budget: Budget, journal: Journal, ledger: Ledger) -> None:
        self._budget = budget
        self._journal = journal
        self._ledger = ledger
        self._in_flight = 0
        self._settled = asyncio.Event()
        self._reached: StopReason | None = None

    async def admit(self, worst_case: Usage) -> None:
        """Return once `worst_case` fits, which may be only when calls in flight have cost less than theirs.

        After one call is turned away, all later ones are. The calls that are made are thus the first so many
        in launch order, whatever their timing, and a raised budget extends the same run.
        """
        while not self._reached and (limit := self._exceeded_by(worst_case)):
            if not self._in_flight:
                self._reached = limit
                break
            self._settled.clear()
            await self._settled.wait()
        if self._reached:
            raise BudgetReachedError(self._reached)

    def shut(self, reason: StopReason) -> None:
        """Admit no more calls."""
        self._reached = self._reached or reason
        self._settled.set()

    @contextmanager
    def in_flight(self) -> Iterator[None]:
        """Marks a call whose reservation may yet shrink."""
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._settled.set()

    @asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        """Cuts a step short when the run's minutes are up."""
        minutes = self._budget.minutes
        left = None if minutes is None else 60 * minutes - self._journal.seconds
        if left is not None and left <= 0:
            raise BudgetReachedError("minutes")
        try:
            async with asyncio.timeout(left) as deadline:
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
            raise BudgetReachedError("minutes") from None

    def _exceeded_by(self, worst_case: Usage) -> StopReason | None:
        budget = self._budget
        if budget.usd is None and budget.tokens is None:
            return None
        total = self._ledger.billed + self._ledger.unconfirmed + worst_case
        if budget.usd is not None and (total.usd is None or total.usd > budget.usd):
            return "usd"
        if budget.tokens is not None and total.tokens > budget.tokens:
            return "tokens"
        return None

"""Hard limits. A call reserves its worst case first, so no number of calls in flight can pass a cap."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Gt

from evo.core.model import Usage
from evo.journal import Journal, Ledger, total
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


@dataclass(eq=False)
class Claim:
    """One call's share of the budget, from its admission to its last attempt."""

    worst_case: Usage


class Meter:
    """Holds new steps to a budget. What is already in the journal is paid for, and never comes here."""

    def __init__(self, budget: Budget, journal: Journal, ledger: Ledger) -> None:
        self._budget = budget
        self._journal = journal
        self._ledger = ledger
        self._waiting: set[Claim] = set()
        """Admitted, and between attempts. During one, the ledger counts its reservation instead."""
        self._sent = 0
        self._changed = asyncio.Event()
        self._reached: StopReason | None = None
        self._halted: Exception | None = None

    @property
    def reached(self) -> StopReason | None:
        """The limit that has turned a step away, if one has."""
        return self._reached

    @contextmanager
    def claim(self, worst_case: Usage) -> Iterator[Claim]:
        """A claim that lapses with the block. It has yet to be admitted."""
        claim = Claim(worst_case)
        try:
            yield claim
        finally:
            self._waiting.discard(claim)
            self._changed.set()

    async def admit(self, claim: Claim) -> None:
        """Return once `claim` fits, which may be only when other calls have cost less than their worst case.

        After one call is turned away, all later ones are. The calls that are made are thus the first so many
        in launch order, whatever their timing, and a raised budget extends the same run.
        """
        self._waiting.discard(claim)
        while not (self._halted or self._reached) and (limit := self._exceeded_by(claim)):
            if self._waiting or self._sent:
                await self._change()
            else:
                self._reached = limit
        if self._halted:
            raise self._halted
        if self._reached:
            raise BudgetReachedError(self._reached)
        self._waiting.add(claim)

    @contextmanager
    def sending(self, claim: Claim) -> Iterator[None]:
        """Marks an attempt. Its reservation must be journaled before anything is awaited."""
        if self._halted:
            raise self._halted
        self._waiting.remove(claim)
        self._sent += 1
        try:
            yield
        finally:
            self._sent -= 1
            self._waiting.add(claim)
            self._changed.set()

    def halt(self, cause: Exception) -> None:
        """Send nothing more: a call that tries raises `cause`."""
        self._halted = self._halted or cause
        self._changed.set()

    async def drain(self) -> None:
        """Wait for the replies that are on their way."""
        while self._sent:
            await self._change()

    @asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        """Cuts a step short when the run's minutes are up."""
        minutes = self._budget.minutes
        left = None if minutes is None else 60 * minutes - self._journal.seconds
        if left is not None and left <= 0:
            raise self._out_of_time()
        try:
            async with asyncio.timeout(left) as deadline:
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
            raise self._out_of_time() from None

    def _out_of_time(self) -> BudgetReachedError:
        self._reached = self._reached or "minutes"
        return BudgetReachedError("minutes")

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _exceeded_by(self, claim: Claim) -> StopReason | None:
        budget, ledger = self._budget, self._ledger
        if budget.usd is None and budget.tokens is None:
            return None
        worst = total([ledger.charged, *(c.worst_case for c in (claim, *self._waiting))])
        if budget.usd is not None and (worst.usd is None or worst.usd > budget.usd):
            return "usd"
        if budget.tokens is not None and worst.tokens > budget.tokens:
            return "tokens"
        return None

"""Model calls as steps: paced, reserved against the budget, retried and journaled."""

import asyncio
import logging
import uuid
from collections import defaultdict
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from random import Random
from typing import Annotated

from annotated_types import Ge

from evo.core.candidate import digest
from evo.core.errors import ProviderError, TransientError
from evo.core.model import Model, Reply, Request, Usage
from evo.journal.records import Call, Release, Reservation
from evo.runtime.pacing import Pace, Pacer
from evo.runtime.steps import Steps
from evo.runtime.turn import Turn

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Retry:
    """The one layer that repeats failed calls. The waits double from `first_wait` up to a minute."""

    times: Annotated[int, Ge(0)] = 7
    first_wait: Annotated[float, Ge(0)] = 1.0

    def wait(self, failures: int, error: TransientError, rng: Random) -> float | None:
        """Seconds until the next attempt, or `None` to give up, as for a Retry-After of over ten minutes."""
        if failures > self.times or (error.retry_after or 0) > 600:
            return None
        backoff = min(self.first_wait * 2.0 ** min(failures - 1, 16), 60.0)
        return max(error.retry_after or 0, backoff * rng.uniform(0.5, 1))


class Calls:
    """Makes a run's model calls. `paces` holds the rate limits, by model name."""

    def __init__(self, steps: Steps, retry: Retry, paces: Mapping[str, Pace]) -> None:
        self._journal = steps.journal
        self._meter = steps.meter
        self._retry = retry
        self._pacers = defaultdict(lambda: Pacer(Pace()), {name: Pacer(pace) for name, pace in paces.items()})

    async def ask(self, place: str, model: Model, request: Request, turn: Turn) -> Reply:
        """The model's reply to `request` at `place`. A new call is admitted to the budget in its `turn`."""
        key = digest([model.name, request])
        if found := self._journal.find(Call, place, key):
            turn.end()
            return found.reply
        pacer, worst_case = self._pacers[model.name], model.worst_case(request)
        async with self._meter.in_time(), AsyncExitStack() as stack:
            async with turn:
                await stack.enter_async_context(pacer.slot)
                await pacer.wait(worst_case.tokens)
                reservation = await self._reserve(place, worst_case)
            failures = 0
            while True:
                with self._meter.in_flight():
                    try:
                        reply = await model.complete(request)
                    except ProviderError as error:
                        failures += 1
                        lost = isinstance(error, TransientError) and error.maybe_billed
                        try:
                            await self._back_off(model, request, error, failures)
                            await pacer.wait(worst_case.tokens)
                        except BaseException:
                            if not lost:
                                self._journal.append(place, reservation, Release(str(error)))
                            raise
                    else:
                        self._journal.append(place, key, Call(model.name, request, reply, reservation))
                        return reply
                if lost:  # Its reservation stands for good, so the next attempt needs another.
                    reservation = await self._reserve(place, worst_case)

    async def _reserve(self, place: str, worst_case: Usage) -> str:
        await self._meter.admit(worst_case)
        reservation = uuid.uuid4().hex[:16]
        self._journal.append(place, reservation, Reservation(worst_case))
        return reservation

    async def _back_off(self, model: Model, request: Request, error: ProviderError, failures: int) -> None:
        """Wait until the next attempt is due, or raise if there is to be none."""
        if not isinstance(error, TransientError):
            raise error
        wait = self._retry.wait(failures, error, Random(request.seed + failures))
        if wait is None:
            raise ProviderError(f"{model.name} failed {failures} times in a row. {error}") from error
        log.warning("%s Trying again in %.0f s.", error, wait)
        await asyncio.sleep(wait)

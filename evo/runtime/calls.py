"""Model calls as steps: paced, reserved against the budget, retried and journaled."""

import asyncio
import logging
import time
import uuid
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Annotated

from annotated_types import Ge

from evo.core.candidate import digest
from evo.core.errors import EvoError, ProviderError, TransientError
from evo.core.model import Model, Reply, Request, Usage
from evo.journal.records import Call, Release, Reservation
from evo.runtime.budget import Claim
from evo.runtime.pacing import Pace, Pacer
from evo.runtime.steps import Steps
from evo.runtime.turn import Turn

log = logging.getLogger(__name__)

_QUIET_SECONDS = 10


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
        self._quiet_until = 0.0
        self._uncounted: set[str] = set()

    async def ask(
        self, place: str, model: Model, request: Request, turn: Turn, *, expendable: bool = False
    ) -> Reply:
        """The model's reply to `request` at `place`. A new call is admitted to the budget in its `turn`."""
        if found := self._journal.find(Call, place, _key(model, request)):
            turn.end()
            return found.reply
        with self._meter.claim(model.worst_case(request)) as claim:
            async with self._meter.in_time():
                async with turn:
                    await self._meter.admit(claim)
                try:
                    return await self._persistently(place, model, request, claim)
                except EvoError as error:
                    if not (expendable and isinstance(error, ProviderError)):
                        self._meter.halt(error)
                    raise

    async def _persistently(self, place: str, model: Model, request: Request, claim: Claim) -> Reply:
        failures = 0
        while True:
            try:
                async with self._pacers[model.name].slot(claim.worst_case.tokens):
                    with self._meter.sending(claim):
                        return await self._attempt(place, model, request, claim.worst_case)
            except TransientError as error:
                failures += 1
                await self._back_off(model, request, error, failures)
                if error.maybe_billed:  # That reservation stands for good, so the next attempt costs extra.
                    await self._meter.admit(claim)

    async def _attempt(self, place: str, model: Model, request: Request, worst_case: Usage) -> Reply:
        reservation = uuid.uuid4().hex[:16]
        try:
            with self._journal.room(_record_size(worst_case)):
                self._journal.append(place, reservation, Reservation(worst_case, model.name))
                reply = await model.complete(request)
        except ProviderError as error:
            if not error.maybe_billed:
                self._journal.append(place, reservation, Release(str(error)))
            raise
        self._journal.append(place, _key(model, request), Call(model.name, request, reply, reservation))
        if not reply.confirmed and model.name not in self._uncounted:
            self._uncounted.add(model.name)
            log.warning(
                "%s reports no usage, so its calls count at their worst case, as unconfirmed.", model.name
            )
        return reply

    async def _back_off(self, model: Model, request: Request, error: TransientError, failures: int) -> None:
        """Wait until the next attempt is due, or raise if there is to be none."""
        wait = self._retry.wait(failures, error, Random(request.seed + failures))
        if wait is None:
            asked = f" It asks for a wait of {error.retry_after:.0f} s." if error.retry_after else ""
            raise ProviderError(f"Gave up on {model.name} at attempt {failures}. {error}{asked}") from error
        if time.monotonic() >= self._quiet_until:  # An outage fails every call of the window alike.
            self._quiet_until = time.monotonic() + _QUIET_SECONDS
            log.warning("%s Trying again in %.0f s.", error, wait)
        await asyncio.sleep(wait)


def _key(model: Model, request: Request) -> str:
    return digest([model.name, request])


def _record_size(worst_case: Usage) -> int:
    """Bytes that hold a call's record with room to spare, and a block of the disk on top."""
    return 3 * worst_case.input_tokens + 8 * worst_case.output_tokens + 8192

"""Keeping one model's calls within its provider's rate limits."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Gt


@dataclass(frozen=True)
class Pace:
    """Limits on one model's calls. They change the speed, never the result."""

    concurrency: Annotated[int, Gt(0)] | None = None
    requests_per_minute: Annotated[int, Gt(0)] | None = None
    tokens_per_minute: Annotated[int, Gt(0)] | None = None


class Pacer:
    """Enforces a `Pace` over any span of `period` seconds."""

    def __init__(self, pace: Pace, period: float = 60.0) -> None:
        self._concurrency = asyncio.Semaphore(pace.concurrency) if pace.concurrency else nullcontext()
        self._queue = asyncio.Lock()
        self._requests = pace.requests_per_minute or math.inf
        self._tokens = pace.tokens_per_minute or math.inf
        self._period = period
        self._sent: deque[tuple[float, int]] = deque()

    @asynccontextmanager
    async def slot(self, tokens: int) -> AsyncIterator[None]:
        """Entered, in order of arrival, when a request of `tokens` may go. One above the limit goes alone."""
        async with self._concurrency:
            async with self._queue:
                await self._wait(tokens)
            yield

    async def _wait(self, tokens: int) -> None:
        if self._requests == self._tokens == math.inf:
            return
        sent = self._sent
        while sent:
            remaining = sent[0][0] + self._period - time.monotonic()
            if remaining <= 0:
                sent.popleft()
            elif len(sent) >= self._requests or sum(each for _, each in sent) + tokens > self._tokens:
                await asyncio.sleep(remaining)
            else:
                break
        sent.append((time.monotonic(), tokens))

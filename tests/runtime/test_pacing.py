import asyncio
import time
from random import Random

import pytest

from evo.core.errors import TransientError
from evo.runtime import Pace, Retry
from evo.runtime.pacing import Pacer
from tests.runtime.toy import Provider, proposals, search

PERIOD = 0.05


def periods_waited(pace, sizes):
    """For each request, the whole periods that passed before it went. A slow machine only adds to them."""

    async def send_all():
        pacer, began = Pacer(pace, PERIOD), time.monotonic()

        async def send(tokens):
            async with pacer.slot(tokens):
                return (time.monotonic() - began) // PERIOD

        return await asyncio.gather(*map(send, sizes))

    return asyncio.run(send_all())


@pytest.mark.parametrize(
    ("pace", "sizes", "least"),
    [
        (Pace(requests_per_minute=2), [1] * 5, [0, 0, 1, 1, 2]),
        (Pace(tokens_per_minute=100), [60, 60, 10, 500, 1], [0, 1, 1, 2, 3]),
    ],
)
def test_requests_keep_to_the_rate_and_to_their_order(pace, sizes, least):
    assert all(waited >= due for waited, due in zip(periods_waited(pace, sizes), least, strict=True))


def test_a_limit_on_concurrency_holds_and_changes_no_result(tmp_path):
    free, limited = Provider(), Provider()
    search(tmp_path / "free", free, candidates=40)
    search(tmp_path / "limited", limited, candidates=40, pace=Pace(concurrency=2))
    assert free.most_at_once > limited.most_at_once == 2
    assert proposals(tmp_path / "free") == proposals(tmp_path / "limited")


def test_waits_grow_to_a_minute_and_honour_retry_after():
    retry, rng = Retry(times=10), Random(0)
    assert 0.5 <= retry.wait(1, TransientError(""), rng) <= 1
    assert 30 <= retry.wait(10, TransientError(""), rng) <= 60
    assert retry.wait(1, TransientError("", retry_after=90), rng) == 90
    assert retry.wait(1, TransientError("", retry_after=3600), rng) is None
    assert retry.wait(11, TransientError(""), rng) is None

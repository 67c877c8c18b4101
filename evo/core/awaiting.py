"""Waiting for several things at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

T = TypeVar("T")


async def all_of(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """The results of `jobs`, which run at once. A failure is raised only once all have ended."""
    running = [asyncio.ensure_future(job) for job in jobs]
    await asyncio.gather(*running, return_exceptions=True)
    return [each.result() for each in running]

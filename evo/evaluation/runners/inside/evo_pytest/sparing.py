"""Runs some of the collected tests, and lets the others pass unrun."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Callable, Container, ContextManager, Sequence

import pytest

from .channel import Channel


def run_all_but(
    spared: Container[str],
    tests: Sequence[tuple[str, pytest.Item]],
    channel: Channel,
    around: Callable[[str], ContextManager[object]] = nullcontext,
) -> None:
    """Report in the usual order, so that a crash or a hang leaves the same tests without a result."""
    upcoming = iter([item for test, item in tests if test not in spared][1:])
    passed_over: list[str] = []
    for test, item in tests:
        if test in spared:
            passed_over.append(test)
            continue
        if passed_over:
            channel.send("spared", ids=passed_over)
            passed_over = []
        with around(test):
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=next(upcoming, None))
        if item.session.shouldstop or item.session.shouldfail:
            return
    channel.send("spared", ids=passed_over)

"""Pauses pytest once it has collected the unpatched tests, and runs some of them in each fork from there."""

from __future__ import annotations

import os
import random
import sys
from collections import defaultdict
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Iterator, Sequence

import pytest

from .channel import Channel
from .repository import Repository
from .sparing import run_all_but
from .swap import Modules, UnfitError
from .witness import Witness


class Shortcut:
    """See evo/evaluation/shortcut.py for the other side."""

    def __init__(self, channel: Channel, repository: Repository) -> None:
        self._channel = channel
        self._repository = repository
        self._pause = vars(sys).pop("pause")
        self._reaching: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        for test, lines in channel.order["reach"].items():
            for path, number in lines:
                self._reaching[path][number].add(test)
        self._witness = Witness(repository)
        self._witness.start()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if not self._witness.stop():
            return True
        self._modules = Modules(self._repository, self._witness)
        tests = [(self._repository.name(item), item) for item in session.items]
        _trim(session)
        self._channel.close()
        self._pause()

        self._channel.open(os.environ.pop("EVO_CHANNEL"))
        order = self._channel.order
        if "changed" in order:
            unreached = self._swap(order["changed"])
            self._run(tests, set(order["spare"]) if order["failing_only"] else unreached)
        elif order["groups"]:
            self._run_apart(order["groups"], dict(tests))
        else:
            self._run(tests, set())
        self._channel.send("end")
        os._exit(0)

    def _swap(self, paths: Sequence[str]) -> set[str]:
        """Bring the changes into effect, and return the tests that cannot reach them."""
        spared = set(self._channel.order["spare"])
        for path in paths:
            try:
                changed = self._modules.swap(path)
            except UnfitError:
                os._exit(1)
            reaching = self._reaching[path]
            parts = [set().union(*reaching.values())] if changed is None else [reaching[n] for n in changed]
            # Code that no test seems to reach may be run out of sight, as by a JIT compiler.
            if not all(parts) or any("" in part for part in [*parts, reaching[0]]):
                spared.clear()
            spared.difference_update(*parts, reaching[0])
        return spared

    def _run(self, tests: Sequence[tuple[str, pytest.Item]], spared: set[str]) -> None:
        run_all_but(spared, tests, self._channel, around=self._surveying)

    @contextmanager
    def _surveying(self, test: str) -> Iterator[None]:
        """In a survey, tell that `test` has run, and if it is traced, what it has reached."""
        order, lines = self._channel.order, {}
        if order.get("traced"):
            self._witness.start()
        yield
        if order.get("traced"):
            lines = {**({} if self._witness.stop() else {"": [0]}), **self._witness.places()}
        if "groups" in order:
            self._channel.send("lines", id=test, lines=lines)

    def _run_apart(self, groups: Sequence[Sequence[str]], items: dict[str, pytest.Item]) -> None:
        """No cache is warm, and as the last group goes first, none finds a file that an earlier one wrote."""
        chance = random.getstate()
        for group in reversed(groups):
            if os.fork() == 0:
                try:
                    random.setstate(chance)
                    self._channel.adopt()
                    self._run([(test, items[test]) for test in group], set())
                finally:
                    os._exit(0)
            os.wait()


def _trim(session: pytest.Session) -> None:
    """Do once what each fork would repeat, and drop the output that nobody reads."""
    vars(session)["gethookproxy"] = lru_cache(maxsize=None)(session.gethookproxy)
    for item in session.items:
        _ = item.location, item.ihook
    hooks, terminal = session.config.hook, session.config.pluginmanager.get_plugin("terminalreporter")
    for hook in (
        hooks.pytest_runtest_logstart,
        hooks.pytest_runtest_logreport,
        hooks.pytest_runtest_logfinish,
    ):
        with suppress(AttributeError, ValueError):
            hook._remove_plugin(terminal)

"""Aiming: which failing test the next edit is asked to mend."""

import asyncio
from itertools import count

from evo import edits
from evo.core.evaluation import Scored
from evo.runtime import Step

LOOKS = 4
"""One edit traces at most so many tests to their site, in search of one that was not just aimed at."""


class Aim:
    """Takes the faults in turn, and the tests of each in turn, so one that fails many draws no more edits."""

    def __init__(self) -> None:
        self._sites: dict[str, str] = {}
        self._last: dict[str, int] = {}
        """When each site and each test was last aimed at."""
        self._clock = count(1)
        self._in_launch_order = asyncio.Lock()

    async def next(self, step: Step, parent: Scored) -> str | None:
        """A test that `parent` fails. It must be the first thing that a proposal awaits."""
        if not (tests := list(parent.evaluation.failures)):
            return None
        step.rng.shuffle(tests)
        async with self._in_launch_order:
            for _ in range(LOOKS):
                if _function(focus := min(tests, key=self._recency)) in self._sites:
                    break
                self._sites[_function(focus)] = await _site(step, parent, focus)
            focus = min((test for test in tests if self.site(test)), key=self._recency)
            self._last |= dict.fromkeys([focus, self.site(focus)], next(self._clock))
            return focus

    def site(self, test: str | None) -> str:
        """Where the fault behind `test` seems to be; empty until it has been looked for."""
        return self._sites.get(_function(test or ""), "")

    def _recency(self, test: str) -> tuple[int, int]:
        return self._last.get(self.site(test), 0), self._last.get(test, 0)


async def _site(step: Step, parent: Scored, test: str) -> str:
    """The function, or else the file, that holds the likeliest suspect."""
    if not (suspects := await step.run.suspects(parent, test)):
        return test
    path, number = suspects[0].line
    function = edits.function_at(path, parent.candidate[path], number)
    return f"{path} {function.name if function else ''}"


def _function(test: str) -> str:
    """The cases of a parametrised test count as one."""
    return test.partition("[")[0]

"""Benches: a workspace in a sandbox, on which one candidate at a time is tried."""

import asyncio
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evo.core.candidate import Changes
from evo.core.report import Line, Report
from evo.core.task import Task
from evo.evaluation.runners import pause_tests, run_tests
from evo.evaluation.toolchain import Toolchain, pytest_arguments
from evo.repo import Snapshot, Workspace
from evo.sandbox import Box, BoxThrough, Kind, Profile, SandboxError, discard

WARM_UP_SECONDS = 10
TRACING_SLOWDOWN = 10
_CACHES = re.compile(r"(^|/)(__pycache__|\.pytest_cache|\.hypothesis)(/|$)")


@dataclass(frozen=True)
class Site:
    """All that is needed to set up a bench for a task."""

    task: Task
    snapshot: Snapshot
    source: Path
    """The repository after its `setup`."""
    links: Mapping[str, Path]
    toolchain: Toolchain
    sandbox: Kind
    hidden: tuple[Path, ...]
    scratch: Path


@dataclass(frozen=True)
class Timeouts:
    """Seconds for a whole test run, and for one test of it."""

    run: float
    test: float
    stop_at_hang: bool = False
    """No test hangs at the start, so one that does ends the run, and the candidate with it."""
    patient: bool = False
    """The limits are a guess, and a run that is only slow where the start failed gets longer ones."""

    @property
    def traced(self) -> "Timeouts":
        """For a run under a tracer. Where tests hang at the start, each would use up a longer limit."""
        return Timeouts(
            self.run * TRACING_SLOWDOWN, self.test * (TRACING_SLOWDOWN if self.stop_at_hang else 1)
        )


@dataclass(frozen=True)
class Reach:
    """What the unpatched tests run."""

    functions: Mapping[str, frozenset[Line]] = field(default_factory=dict)
    """For each test, the first line of each function that it calls, and line 0 of each file it reads."""
    sparable: frozenset[str] = frozenset()
    """The tests that are sure to pass while nothing that they reach has changed."""


@contextmanager
def _as_machinery() -> Iterator[None]:
    try:
        yield
    except (OSError, RecursionError) as error:  # A run may have left folders too deep to walk.
        raise SandboxError(f"Cannot prepare a workspace: {error}.") from error


class Bench:
    """Commands run in `box`. A `fresh` bench starts a new interpreter for the tests, and is used once."""

    def __init__(self, site: Site, *, fresh: bool = False) -> None:
        self.toolchain = tools = site.toolchain
        self._fresh = self._compiled = fresh
        self._changes: Changes = {}
        self._added = site.snapshot.added
        with _as_machinery():
            self._folder = Path(tempfile.mkdtemp(prefix="bench-", dir=site.scratch))
            root, scratch = self._folder / "repo", self._folder / "scratch"
            scratch.mkdir()
            self._workspace = Workspace(site.source, root, site.links, site.snapshot.added)
        readable = (*tools.readable, *site.links.values())
        hidden = (*site.hidden, *tools.withheld)
        profile = Profile(root, scratch, readable, hidden, tools.env(root, scratch), through=tools.through)
        box = BoxThrough if tools.through else Box
        self.box = box(site.sandbox, profile, python=tools.python, preload=() if fresh else tools.preload)
        self._pausing = box(site.sandbox, profile, python=tools.python, preload=tools.preload)
        self._paused_with: Mapping[str, frozenset[Line]] | None = None

    def checkout(self, changes: Changes) -> None:
        """Make the workspace hold the repository with `changes`, and nothing else."""
        self._changes = changes
        with _as_machinery():
            self._workspace.checkout(changes)

    async def test(
        self,
        timeouts: Timeouts,
        *,
        cold: bool = False,
        trace: bool = False,
        also: Sequence[str] = (),
        spare: Set[str] = frozenset(),
    ) -> Report:
        """Run the task's tests on what is checked out. Under pytest, those in `spare` pass unrun."""
        await self._compile()
        also = [*also, *self._written]
        return await self._run(
            self.box, timeouts, cold=cold or self._fresh, trace=trace, also=also, spare=spare
        )

    async def pause(self, reach: Reach, timeouts: Timeouts) -> bool:
        """Whether a pytest that has collected the unpatched tests waits in a second box. Starts it once."""
        if self._paused_with != reach.functions:
            self._paused_with = reach.functions
            self.checkout({})
            with _as_machinery():
                order = {"reach": reach.functions, "also": self._written}
                await pause_tests(self._pausing, self.toolchain, timeout=timeouts.run, **order)
                if not all(_CACHES.search(path) for path in self._workspace.checkout({})):
                    await self._pausing.close()  # Each fork would miss the files that the imports made.
        return self._pausing.paused

    async def resume(self, timeouts: Timeouts, *, spare: Set[str] = frozenset(), **order: object) -> Report:
        """Run tests on what is checked out, in a fork of the paused pytest. It may `spare` these."""
        return await self._run(self._pausing, timeouts, spare=spare, resuming=order)

    async def close(self) -> None:
        """End its processes and delete its files."""
        await asyncio.gather(self.box.close(), self._pausing.close())
        await asyncio.to_thread(discard, self._folder)

    @property
    def _written(self) -> list[str]:
        """The model-written tests, which run whatever files the command names."""
        return [path for path in self._added if path not in self._changes]

    async def _compile(self) -> None:
        """Before any patched run, have pytest compile the unpatched tests: a workspace keeps only that."""
        changes, arguments = self._changes, pytest_arguments(self.toolchain.test)
        if changes and not self._compiled and arguments is not None:
            self.checkout({})
            await self.box.run_module("pytest", [*arguments, "--collect-only"], timeout=WARM_UP_SECONDS)
            self.checkout(changes)
        self._compiled = True

    async def _run(self, box: Box, timeouts: Timeouts, **how: Any) -> Report:
        how |= {"timeout": timeouts.run, "test_timeout": timeouts.test, "stop_at_hang": timeouts.stop_at_hang}
        with _as_machinery():
            return await run_tests(box, self.toolchain, **how)

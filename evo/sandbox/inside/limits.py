"""Holds a run to its limits: a watchdog gives the verdict, and the kernel stops what outruns the watchdog."""

from __future__ import annotations

import resource
import time
from contextlib import suppress
from pathlib import Path

from . import MB, disk
from .processes import LINUX, descendants, open_files, proportional

_INTERVAL = 0.05
_RESERVED_MB = 1024
"""Room for memory that programs reserve and never touch, such as the stacks of threads."""


def backstops(limits: dict[str, int]) -> dict[int, int]:
    """Resource limits for each process. They lie above the watchdog's, so that it can name the cause."""
    stops = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: (limits["disk_mb"] + 1) * MB}
    if LINUX:
        stops[resource.RLIMIT_DATA] = (2 * limits["memory_mb"] + _RESERVED_MB) * MB
        # The kernel may count all the user's threads against this one, so it starts from those on the host.
        threads = int(Path("/proc/loadavg").read_bytes().split()[3].split(b"/")[1])
        stops[resource.RLIMIT_NPROC] = threads + 2 * limits["processes"] + 1024
    return stops


def impose(stops: dict[int, int]) -> None:
    """Lower this process's resource limits for good."""
    for which, value in stops.items():
        with suppress(ValueError):  # The host's own limit is lower still.
            resource.setrlimit(which, (value, value))


class Watchdog:
    """Tells which limit a run has exceeded. A short run ends before the first look at its processes."""

    def __init__(self, limits: dict[str, int], folders: list[Path], timeout: float) -> None:
        self._limits = limits
        self._meter = disk.Meter(folders, step=limits["disk_mb"] * MB // 8)
        self._deadline = time.monotonic() + timeout
        self._next_look = time.monotonic() + _INTERVAL

    def patience(self) -> float:
        """The seconds until `check` is next due."""
        return max(0, min(self._deadline, self._next_look) - time.monotonic())

    def check(self, output: int) -> str | None:
        """The limit that a run under way has exceeded, given the bytes of its output so far."""
        now = time.monotonic()
        if now >= self._deadline:
            return "time"
        if now < self._next_look:
            return self._first_exceeded(output=output)
        exceeded = self._look()
        self._next_look = now + max(_INTERVAL, min(1, 20 * (time.monotonic() - now)))
        return exceeded

    def final_check(self, output: int, peak: int) -> str | None:
        """The limit that a run exceeded after the last look. `peak` is its `ru_maxrss`."""
        memory = peak * 1024 if LINUX else peak
        return self._first_exceeded(output=output, memory=memory, disk=self._meter.read())

    def _look(self) -> str | None:
        tree = descendants()
        if sum(process.threads for process in tree) > self._limits["processes"]:
            return "processes"
        memory = sum(process.resident for process in tree)
        if len(tree) > 1 and self._first_exceeded(memory=memory):
            memory = sum(map(proportional, tree))
        nameless = (file for process in tree for file in open_files(process.pid) if not file.st_nlink)
        return self._first_exceeded(memory=memory, disk=self._meter.read() + disk.size(nameless))

    def _first_exceeded(self, **used: int) -> str | None:
        return next((name for name, size in used.items() if size > self._limits[f"{name}_mb"] * MB), None)

"""Doing jobs on this machine, through joblib.

Each lane is a process that loads the libraries once and takes one job after another. A lane has an executor
of its own, because a shared one would kill all its workers when one of them crashes.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue

from joblib import Parallel, delayed
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from evo.experiment.own_code import typed_in
from evo.experiment.settings import Config
from evo.repo import scratch_folder
from evo.sweeps.jobs import Outcome, Planned, do_job
from evo.tracking import Parent

_WATCH_SECONDS = 0.1
_DIED = "Its process died, perhaps for lack of memory. Run the sweep again to continue it."


class Lanes:
    """Does up to `count` jobs at once. When `stop` appears, the jobs under way save themselves and end."""

    def __init__(self, count: int, stop: Path, started: Callable[[Planned], None]) -> None:
        self.count = count
        self._stop = stop
        self._started = started
        self._all: list[ProcessPoolExecutor] = []
        self._idle: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
        for _ in range(count):
            self._idle.put(self._new())

    def run(self, jobs: Sequence[Planned], parent: Parent | None) -> Iterator[tuple[Planned, Outcome]]:
        """Each job with its outcome, as it ends."""
        parallel = Parallel(self.count, backend="threading", batch_size=1, return_as="generator_unordered")
        yield from parallel(delayed(self._do)(each, parent) for each in jobs)

    def close(self) -> None:
        """Stop what is under way, and wait for it."""
        self._stop.touch()
        for lane in self._all:
            lane.shutdown()

    def _new(self) -> ProcessPoolExecutor:
        self._all.append(ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(), self._stop)))
        return self._all[-1]

    def _do(self, planned: Planned, parent: Parent | None) -> tuple[Planned, Outcome]:
        lane = self._idle.get()
        try:
            if self._stop.exists():
                return planned, Outcome(status=1)
            self._started(planned)
            return planned, lane.submit(_in_lane, planned.config, parent, typed_in(planned.config)).result()
        except BrokenProcessPool:
            lane = self._new()
            return planned, Outcome(error=_DIED, status=1)
        finally:
            self._idle.put(lane)


@contextmanager
def open_lanes(count: int, started: Callable[[Planned], None]) -> Iterator[Lanes]:
    """Lanes whose processes end with the block, or with this process."""
    with scratch_folder() as scratch:
        lanes = Lanes(count, scratch / "stop", started)
        try:
            yield lanes
        finally:
            lanes.close()


def _follow(sweep: int, stop: Path) -> None:
    """Make a lane obey the sweep's process alone. If that is killed, nothing may go on spending."""

    def watch() -> None:
        told = False
        while os.getppid() == sweep:
            if not told and (told := stop.exists()):
                os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, lambda *_: None)  # The tests would inherit SIG_IGN.
    threading.Thread(target=watch, daemon=True).start()


def _in_lane(config: Config, parent: Parent | None, classes: dict[str, type]) -> Outcome:
    vars(sys.modules["__main__"]).update(classes)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return do_job(config, parent)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)

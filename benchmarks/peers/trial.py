"""One run of one tool against the stand-in, whose clock times every tool."""

import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import Popen, TimeoutExpired

from benchmarks.peers import processes
from benchmarks.peers.environments import PYTEST, python_with
from benchmarks.peers.tools import Job, Tool, Verdict
from benchmarks.peers.work import Model, Work
from benchmarks.released import with_faults
from tests.standin import Json, Response, StandIn

PATIENCE = 120
"""A tool that makes no call for so many seconds has hung."""


class TrialError(Exception):
    """A tool did not do the work, so no figure may be taken from it."""


@dataclass(frozen=True)
class Setting:
    """How a tool is run. See `Job` for what it is told; a reply takes `latency` seconds."""

    calls: int
    workers: int = 2
    window: int | None = 8
    latency: float = 0
    seed: int = 0
    tested: bool = True
    memoised: bool = False


@dataclass
class Trial:
    """A tool at work, and the calls that it has made so far."""

    tool: Tool
    work: Work
    model: Model
    setting: Setting
    prompts: list[str] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)
    """When each call came in, on the system's monotonic clock."""
    started: float = 0
    ended: float = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @contextmanager
    def running(self) -> Iterator["Trial"]:
        """Start the tool. The end of the block ends it, and removes its files."""
        with tempfile.TemporaryDirectory(prefix="evo-peers-") as name, StandIn(self._answer) as server:
            self._folder = Path(name)
            command = self.tool.prepare(self._job(server.url), self._folder)
            self.started = time.monotonic()
            with processes.running(command, self._folder) as process:
                self._process: Popen[bytes] = process
                yield self

    def watch(self, every: float) -> Iterator[None]:
        """Yield `every` so many seconds, until the tool has ended well."""
        while self._process.poll() is None:
            if time.monotonic() > max(self.arrivals, default=self.started) + PATIENCE:
                raise self.failure(f"made no call for {PATIENCE} s")
            yield
            with suppress(TimeoutExpired):
                self._process.wait(every)
        self.ended = time.monotonic()
        if self._process.returncode:
            raise self.failure(f"ended with status {self._process.returncode}")

    def verdicts(self) -> list[Verdict]:
        """The evaluations so far."""
        return self.tool.verdicts(self._folder)

    def failure(self, what: str) -> TrialError:
        """An error that says `what` the tool did, and quotes it."""
        said = (self._folder / processes.LOG).read_text(errors="replace")
        return TrialError(f"{self.tool.name} {what}. Its last words:\n{said[-3000:]}")

    def _job(self, url: str) -> Job:
        work, setting = self.work, self.setting
        return Job(
            url=url,
            repo=str(with_faults(work.original, work.faults, self._folder / "task/repo")),
            path=work.path,
            python=str(python_with(PYTEST)),
            pytest=work.pytest,
            calls=setting.calls,
            workers=setting.workers,
            window=setting.window,
            seed=setting.seed,
            tested=setting.tested,
            memo=[fault.wrong for fault in work.faults] if setting.memoised else [],
        )

    def _answer(self, request: Json) -> Response:
        prompt = "\n".join(message["content"] for message in request["messages"])
        with self._lock:
            self.arrivals.append(time.monotonic())
            self.prompts.append(prompt)
            call = len(self.prompts)
        edit = self.model(self.tool.shown(prompt, self.work), call)
        text = self.tool.reply(prompt, self.work, edit) if edit else "I see nothing to change."
        return Response(text=text, delay=self.setting.latency)

"""Starting each run in a process of its own, so that no run can slow or end the server."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import IO

from evo.core.errors import EvoError, InputError, MachineryError
from evo.serve.service.catalogue import journal_state

MAX_AT_ONCE = 16
TOKEN_VARIABLE = "EVO_TOKEN"
WORKER = "evo.serve.service.worker"
_SECONDS_TO_STOP, _MOST_WARNINGS = 30, 8
_MOST_REMEMBERED = 1000
"""Workers that have ended, whose failures and warnings are kept."""


class Launch:
    """One worker. `folder` is known once its run has been accepted, and `failure` once it has ended."""

    def __init__(self, function: str, arguments: dict[str, object], cwd: Path) -> None:
        self.folder: Future[Path] = Future()
        self.failure: EvoError | None = None
        self.warnings: list[str] = []
        self.left: object = None
        """The state in which it left the journal."""
        log = tempfile.TemporaryFile()  # noqa: SIM115  `_attend` closes it.
        with tempfile.TemporaryFile("w+") as order:
            json.dump({"function": function, "arguments": arguments}, order)
            order.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", WORKER],  # Without -P, it would import from the repository.
                stdin=order,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=cwd,
                env={name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE},
                start_new_session=True,
            )
        self._attendant = threading.Thread(target=self._attend, args=(log,), daemon=True)
        self._attendant.start()

    @property
    def is_running(self) -> bool:
        """Whether the worker is still there."""
        return self._attendant.is_alive()

    def interrupt(self) -> None:
        """Have it save its run and end."""
        self._process.terminate()

    def wait(self) -> None:
        """Return once it has ended. One that takes too long is killed, which loses no step."""
        self._attendant.join(_SECONDS_TO_STOP)
        self._process.kill()

    def _attend(self, log: IO[bytes]) -> None:
        with log, self._process as process:
            # Python's start-up may print, before the worker has made the pipe its own.
            for news in (json.loads(line) for line in process.stdout or () if line.startswith(b'{"')):
                if "error" in news:
                    self.failure = (InputError if news["is_input"] else EvoError)(news["error"])
                elif "warning" in news:
                    self.warnings = [*dict.fromkeys([*self.warnings, news["warning"]])][:_MOST_WARNINGS]
                elif not self.folder.done():
                    self.folder.set_result(Path(news["folder"]))
            if process.wait() > 0:
                log.seek(max(log.seek(0, os.SEEK_END) - 2000, 0))
                self.failure = MachineryError(f"The run crashed:\n{log.read().decode(errors='replace')}")
        if self.folder.done():
            self.left = journal_state(self.folder.result())
        else:
            self.folder.set_exception(self.failure or EvoError("The run was stopped before it began."))


class Launcher:
    """The workers of one server."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: list[Launch] = []
        self._latest: dict[Path, Launch] = {}
        self._is_closed = False

    def launch(self, function: str, cwd: Path, **arguments: object) -> Path:
        """Have a worker call `function`, a module:name. Returns the run's folder, or raises its error."""
        with self._lock:
            self._running = [each for each in self._running if each.is_running]
            if self._is_closed:
                raise EvoError("The server is stopping.")
            if len(self._running) >= MAX_AT_ONCE:
                raise EvoError(f"{MAX_AT_ONCE} runs are under way, which is the limit. Stop one, or wait.")
            try:
                self._running.append(launch := Launch(function, arguments, cwd))
            except OSError as error:
                raise MachineryError(f"Cannot start a run in {cwd}: {error.strerror}.") from None
        folder = launch.folder.result()
        with self._lock:
            self._latest[folder] = launch
            ended = [at for at, each in self._latest.items() if not each.is_running]
            for oldest in ended[:-_MOST_REMEMBERED]:
                del self._latest[oldest]
        return folder

    @property
    def folders(self) -> list[Path]:
        """Of the runs that it has started."""
        return list(self._latest)

    def is_running(self, folder: Path) -> bool:
        """Whether one of its workers is at the run in `folder`."""
        launch = self._latest.get(folder)
        return launch is not None and launch.is_running

    def failure(self, folder: Path) -> str | None:
        """Why the last of its workers at `folder` failed, if that did and the run has not gone on since."""
        launch = self._latest.get(folder)
        if launch and launch.failure and launch.left == journal_state(folder):
            return str(launch.failure)
        return None

    def warnings(self, folder: Path) -> list[str]:
        """Those of the last of its workers at `folder`."""
        launch = self._latest.get(folder)
        return launch.warnings if launch else []

    def close(self) -> None:
        """Stop its runs. They can be resumed."""
        with self._lock:
            self._is_closed = True
        for launch in self._running:
            launch.interrupt()
        for launch in self._running:
            launch.wait()

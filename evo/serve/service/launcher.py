"""Starting each run in a process of its own, so that no run can slow or end the server."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import IO

from evo.core.errors import EvoError, InputError, MachineryError

MAX_AT_ONCE = 16
TOKEN_VARIABLE = "EVO_TOKEN"
WORKER = "evo.serve.service.worker"
_SECONDS_TO_STOP, _MOST_WARNINGS = 30, 8


class Launch:
    """One worker. `folder` is known once its run has been accepted, and `failure` once it has ended."""

    def __init__(self, function: str, arguments: dict[str, object], cwd: Path) -> None:
        self.folder: Future[Path] = Future()
        self.failure: EvoError | None = None
        self.warnings: list[str] = []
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
            for news in map(json.loads, process.stdout or ()):
                if "error" in news:
                    self.failure = (InputError if news["is_input"] else EvoError)(news["error"])
                elif "warning" in news:
                    self.warnings = [*dict.fromkeys([*self.warnings, news["warning"]])][:_MOST_WARNINGS]
                elif not self.folder.done():
                    self.folder.set_result(Path(news["folder"]))
            if process.wait() > 0:
                log.seek(max(log.seek(0, os.SEEK_END) - 2000, 0))
                self.failure = MachineryError(f"The run crashed:\n{log.read().decode(errors='replace')}")
        if not self.folder.done():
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
        self._latest[folder] = launch
        return folder

    @property
    def folders(self) -> list[Path]:
        """Of all the runs that it has started."""
        return list(self._latest)

    def is_running(self, folder: Path) -> bool:
        """Whether one of its workers is at the run in `folder`."""
        return folder in self._latest and self._latest[folder].is_running

    def failure(self, folder: Path) -> str | None:
        """Why the last of its workers at `folder` failed, if that did."""
        with suppress(KeyError):
            return str(self._latest[folder].failure or "") or None
        return None

    def warnings(self, folder: Path) -> list[str]:
        """Those of the last of its workers at `folder`."""
        return self._latest[folder].warnings if folder in self._latest else []

    def close(self) -> None:
        """Stop its runs. They can be resumed."""
        with self._lock:
            self._is_closed = True
        for launch in self._running:
            launch.interrupt()
        for launch in self._running:
            launch.wait()

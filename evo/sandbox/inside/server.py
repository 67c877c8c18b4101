"""The server: forks once for each request, watches the run to its end, and replies."""

from __future__ import annotations

import json
import os
import select
import signal
import struct
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from . import REPLY, TEMPORARY, Plan, Request, disk, limits, processes
from .linux import SET_DUMPABLE, prctl
from .warm import Interpreter


def main(channel: int) -> None:
    """Serve until evo closes `channel`."""
    with os.fdopen(channel, "rb") as requests, os.fdopen(channel, "wb", closefd=False) as replies:
        server = Server(json.loads(requests.readline()), channel)
        for line in requests:
            parts = server.run(json.loads(line))
            replies.writelines([struct.pack(REPLY, *map(len, parts)), *parts])
            replies.flush()


class Server:
    """The parent of every run."""

    def __init__(self, plan: Plan, channel: int) -> None:
        self._plan = plan
        self._channel = channel
        self._interpreter: Interpreter | None = None
        self._backstops = limits.backstops(plan["limits"])
        shared = TEMPORARY if plan["kind"] == "namespaces" else ()
        self._mount_points = {path for folder in shared for path in Path(folder).iterdir()}
        self._temporary = [Path(folder) for folder in [plan["private"], *shared]]
        self._writable = [Path(plan["root"]), Path(plan["scratch"]), *self._temporary]
        processes.adopt_orphans()
        _set_traceable(False)
        # The first process of a PID namespace receives only the signals that it has a handler for.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        self._child_ended, self._wakeup = os.pipe()
        os.set_blocking(self._wakeup, False)
        signal.set_wakeup_fd(self._wakeup, warn_on_full_buffer=False)
        self._clear()

    def run(self, request: Request) -> list[bytes]:
        """Do one run, and return the parts of the reply."""
        if request["module"] and not self._interpreter:
            self._interpreter = _quietly_preload(self._plan)
        modes = {folder: folder.stat().st_mode for folder in self._writable}
        started = time.monotonic()
        watchdog = limits.Watchdog(self._plan["limits"], self._writable, request["timeout"])
        output = Output()
        pid = os.fork()
        if pid == 0:
            self._become(request, output)
        output.listen()
        status, exceeded = self._watch(pid, output, watchdog)
        ending = {"status": status, "seconds": time.monotonic() - started, "exceeded": exceeded}
        for folder, mode in modes.items():
            with suppress(FileNotFoundError):
                if folder.stat().st_mode != mode:
                    folder.chmod(mode)
        self._clear()
        return [json.dumps(ending).encode(), *output.close()]

    def _watch(self, pid: int, output: Output, watchdog: limits.Watchdog) -> tuple[int, str | None]:
        exceeded = None
        while True:
            sources = [self._child_ended, self._channel, *output.open]
            ready = select.select(sources, [], [], watchdog.patience())[0]
            output.read(ready)
            if self._child_ended in ready:
                os.read(self._child_ended, 4096)
            ended, status, usage = os.wait4(-1, os.WNOHANG)
            while ended not in (0, pid):
                ended, status, usage = os.wait4(-1, os.WNOHANG)
            if ended:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(pid, signal.SIGKILL)
                break
            exceeded = watchdog.check(output.size)
            if exceeded or self._channel in ready:  # In mid-run, evo can only have hung up.
                break
        processes.end_descendants()
        output.drain()
        exceeded = exceeded or (watchdog.final_check(output.size, usage.ru_maxrss) if ended else None)
        if exceeded or not ended:
            return -signal.SIGKILL, exceeded
        return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status), None

    def _become(self, request: Request, output: Output) -> NoReturn:
        """Turn this fork into the run. Whatever happens, it never returns to the server's loop."""
        status = 126
        try:
            self._detach(output)
            module, argv = request["module"], request["args"]
            env = {**self._plan["env"], "PWD": self._plan["root"], **request["env"]}
            if module and self._interpreter:
                if self._interpreter.suits(env):
                    self._interpreter.run(module, argv, env)
                argv = [self._plan["python"], "-m", module, *argv]
            for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(ignored_by_python, signal.SIG_DFL)
            os.execvpe(argv[0], argv, env)
        except Exception as error:
            status = 127 if isinstance(error, FileNotFoundError) else 126
            name = request["module"] or " ".join(request["args"][:1])
            print(f"{name}: {getattr(error, 'strerror', error)}", file=sys.stderr, flush=True)
        finally:
            os._exit(status)

    def _detach(self, output: Output) -> None:
        os.setsid()
        output.redirect()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for descriptor in (self._channel, self._child_ended, self._wakeup):
            os.close(descriptor)
        _set_traceable(True)
        limits.impose(self._backstops)
        os.chdir(self._plan["root"])

    def _clear(self) -> None:
        for folder in self._temporary:
            disk.empty(folder, keep=self._mount_points)
        for name in ("home", "tmp"):
            Path(self._plan["private"], name).mkdir()


class Output:
    """The pipes of a run's stdout and stderr, and what has come through them."""

    def __init__(self) -> None:
        self._pipes = (os.pipe(), os.pipe())
        self._data = {reader: bytearray() for reader, _ in self._pipes}
        self.open = list(self._data)
        self.size = 0

    def redirect(self) -> None:
        """Take the run's side."""
        for standard, (reader, writer) in enumerate(self._pipes, 1):
            os.dup2(writer, standard)
            os.close(reader)
            os.close(writer)

    def listen(self) -> None:
        """Take the server's side."""
        for _, writer in self._pipes:
            os.close(writer)

    def read(self, ready: list[int]) -> None:
        """Read once from each pipe among `ready`, as much as a pipe can hold."""
        for reader in [reader for reader in self.open if reader in ready]:
            chunk = os.read(reader, 1 << 20)
            self._data[reader] += chunk
            self.size += len(chunk)
            if not chunk:
                self.open.remove(reader)

    def drain(self) -> None:
        """Read what is left, without waiting for a writer that got away."""
        self.read(select.select(self.open, [], [], 0)[0])

    def close(self) -> list[bytes]:
        """The bytes of stdout and of stderr."""
        for reader in self._data:
            os.close(reader)
        return [bytes(data) for data in self._data.values()]


def _quietly_preload(plan: Plan) -> Interpreter:
    # Nobody reads the server's own output until it ends, so a talkative import would block.
    log, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    try:
        return Interpreter(plan)
    finally:
        os.dup2(log, 2)
        os.close(log)
        os.close(nowhere)


def _set_traceable(traceable: bool) -> None:
    """Whether other processes of the same user may reach this one's memory and open files."""
    if processes.LINUX:
        prctl(SET_DUMPABLE, traceable)

"""The server: forks once for each request, watches the run to its end, and replies."""

from __future__ import annotations

import json
import os
import select
import shutil
import signal
import struct
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from . import REPLY, TEMPORARY, Plan, Request, disk, limits, processes
from .linux import SET_DUMPABLE, prctl
from .output import Output
from .paused import Paused
from .warm import Interpreter

_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


def main(channel: int) -> None:
    """Serve until evo closes `channel`."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    Server(channel).serve()


class Server:
    """The parent of every run."""

    def __init__(self, channel: int) -> None:
        self._channel = channel
        self._requests = os.fdopen(channel, "rb", closefd=False)
        self._replies = os.fdopen(channel, "wb", closefd=False)
        self._plan: Plan = json.loads(self._requests.readline())
        self._interpreter: Interpreter | None = None
        self._paused: Paused | None = None
        limits.impose(limits.backstops(self._plan["limits"]))
        os.set_inheritable(channel, False)
        shared = TEMPORARY if self._plan["kind"] == "namespaces" else ()
        self._mount_points = {path for folder in shared for path in Path(folder).iterdir()}
        self._temporary = [Path(folder) for folder in [self._plan["private"], *shared]]
        self._writable = [Path(self._plan["root"]), Path(self._plan["scratch"]), *self._temporary]
        self._child_ended, self._wakeup = os.pipe()
        os.set_blocking(self._wakeup, False)
        processes.adopt_orphans()
        self._take_charge()

    def serve(self) -> None:
        """Do what evo asks, and exit when it hangs up. Returns only in a fork of a paused program."""
        for line in self._requests:
            request: Request = json.loads(line)
            if request["how"] in ("module", "pause") and not self._interpreter:
                self._interpreter = _quietly_preload(self._plan)
            if request["how"] == "pause":
                self._run_until_pause(request)
            modes = {folder: folder.stat().st_mode for folder in self._writable}
            started = time.monotonic()
            watchdog = limits.Watchdog(self._plan["limits"], self._writable, request["timeout"])
            output = Output()
            pid = self._spawn(request, output) or os.fork()
            if pid == 0:
                return self._become(request, output)
            output.listen()
            status, exceeded = self._watch(pid, output, watchdog)
            seconds = time.monotonic() - started
            for folder, mode in modes.items():
                with suppress(FileNotFoundError):
                    if folder.stat().st_mode != mode:
                        folder.chmod(mode)
            self._clear()
            self._reply(status, seconds, exceeded, *output.close())
        os._exit(0)

    def _reply(self, status: int, seconds: float, exceeded: str | None, *output: bytes) -> None:
        parts = [json.dumps({"status": status, "seconds": seconds, "exceeded": exceeded}).encode(), *output]
        self._replies.writelines([struct.pack(REPLY, *map(len, parts)), *parts])
        self._replies.flush()

    def _take_charge(self) -> None:
        _set_traceable(False)
        # The first process of a PID namespace receives only the signals that it has a handler for.
        self._on_interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)
        self._on_child = signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self._wakeup, warn_on_full_buffer=False)
        self._clear()

    def _give_up_charge(self) -> None:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, self._on_child)
        signal.signal(signal.SIGINT, self._on_interrupt)
        _set_traceable(True)

    def _run_until_pause(self, request: Request) -> NoReturn:
        """Run the module in the server itself, which serves on from within its call of `sys.pause`."""

        def pause() -> None:
            try:
                if self._has_litter():
                    raise RuntimeError("It has made temporary files, which each run would find deleted.")
                self._paused = Paused(own=(self._channel, self._child_ended, self._wakeup))
                self._take_charge()
                self._reply(0, 0.0, None, b"", b"")
                self.serve()
            except BaseException:  # The program must not go on in the server.
                os._exit(1)

        env = self._environment(request)
        if not (self._interpreter and self._interpreter.suits(env)):
            os._exit(1)
        self._give_up_charge()
        _silence()
        os.chdir(self._plan["root"])
        vars(sys)["pause"] = pause
        self._interpreter.run(request["args"], env)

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

    def _spawn(self, request: Request, output: Output) -> int | None:
        """Start a command without the cost of a fork. If that fails, a fork has to try, and to say why."""
        argv, env = request["args"], self._environment(request)
        with suppress(OSError, ValueError, IndexError, NotImplementedError):
            if request["how"] == "run":
                os.chdir(self._plan["root"])
                program = shutil.which(argv[0], path=env["PATH"]) or ""
                how: Any = {"file_actions": output.redirections(), "setsigdef": _IGNORED_BY_PYTHON}
                return os.posix_spawn(program, argv, env, setsid=True, **how)
        return None

    def _become(self, request: Request, output: Output) -> None:
        """Turn this fork into the run. Only a paused program returns, and never to the server's loop."""
        argv = request["args"]
        try:
            os.setsid()
            output.redirect()
            self._give_up_charge()
            for descriptor in (self._channel, self._child_ended, self._wakeup):
                os.close(descriptor)
            if request["how"] == "resume" and self._paused:
                return self._paused.resume(request["env"])
            os.chdir(self._plan["root"])
            env = self._environment(request)
            if request["how"] == "module" and self._interpreter:
                if self._interpreter.suits(env):
                    self._interpreter.run(argv, env)
                argv = [self._plan["python"], "-m", *argv]
            for ignored in _IGNORED_BY_PYTHON:
                signal.signal(ignored, signal.SIG_DFL)
            os.execvpe(argv[0], argv, env)
        except BaseException as error:
            with suppress(Exception):
                name = " ".join(request["args"][:1])
                print(f"{name}: {getattr(error, 'strerror', error)}", file=sys.stderr, flush=True)
            os._exit(127 if isinstance(error, FileNotFoundError) else 126)

    def _environment(self, request: Request) -> dict[str, str]:
        return {**self._plan["env"], "PWD": self._plan["root"], **request["env"]}

    def _has_litter(self) -> bool:
        own = [Path(self._plan["private"], name) for name in ("home", "tmp")]
        found = {path for folder in [*self._temporary, *own] for path in folder.iterdir()}
        return bool(found - {*own, *self._mount_points, own[0] / ".cache"})

    def _clear(self) -> None:
        for folder in self._temporary:
            disk.empty(folder, keep=self._mount_points)
        for name in ("home", "tmp"):
            Path(self._plan["private"], name).mkdir()


def _quietly_preload(plan: Plan) -> Interpreter:
    log = os.dup(2)
    _silence()
    try:
        return Interpreter(plan)
    finally:
        os.dup2(log, 2)
        os.close(log)


def _silence() -> None:
    """Nobody reads the server's own output until it ends, so a talkative import would block."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)


def _set_traceable(traceable: bool) -> None:
    """Whether other processes of the same user may reach this one's memory and open files."""
    if processes.LINUX:
        prctl(SET_DUMPABLE, traceable)

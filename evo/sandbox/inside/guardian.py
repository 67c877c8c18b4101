"""The guardian: starts the server in its confinement, and clears up when evo or the server ends."""

from __future__ import annotations

import json
import os
import select
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from . import Plan, command, disk, landlock, namespaces, processes, seccomp
from .linux import drop_privileges

if TYPE_CHECKING:
    from .broker import Broker

_LOOK_FOR_EVO_MS = 250


def main(channel: int) -> None:
    """Read the plan from stdin, and guard until anything more comes from there, or its end."""
    evo = os.getppid()
    signal.pthread_sigmask(signal.SIG_SETMASK, [])  # Runs would inherit those that a Ray worker blocks.
    plan: Plan = json.loads(sys.stdin.buffer.readline())
    Path(plan["private"]).mkdir(0o700)
    try:
        processes.adopt_orphans()
        broker = _start(plan, channel, evo)
        os.close(channel)
        _guard(evo, broker)
    finally:
        processes.end_descendants()
        disk.discard(Path(plan["private"]))


def _start(plan: Plan, channel: int, evo: int) -> Broker | None:
    if plan["kind"] == "landlock":
        return _start_with_broker(plan, channel, spared=[os.getpid(), evo, os.getpgid(evo)])
    if plan["kind"] == "namespaces":
        namespaces.enter(plan["network"])
    if os.fork() == 0:
        _become_server(plan, channel, spared=[])
    return None


def _start_with_broker(plan: Plan, channel: int, spared: list[int]) -> Broker:
    from concurrent.futures import ThreadPoolExecutor

    from .broker import Broker

    def fork_under_filter() -> int:
        listener = seccomp.refer_sockets(plan["network"])
        if os.fork() == 0:
            _become_server(plan, channel, spared)
        return listener

    if landlock.version() < 2:  # The first version refuses every move between folders.
        raise NotImplementedError("This kind needs Landlock, and Linux 5.19 or newer.")
    drop_privileges()  # The broker makes sockets for runs.
    # A filter binds only the thread that sets it, and its forks. The broker would wait for itself.
    with ThreadPoolExecutor(1) as thread:
        return Broker(thread.submit(fork_under_filter).result(), plan)


def _become_server(plan: Plan, channel: int, spared: list[int]) -> NoReturn:
    """The task's interpreter starts only once it is confined: its venv may hold anything."""
    try:
        os.setsid()
        if plan["kind"] != "none":
            _confine(plan, spared)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        env = {name: value for name, value in plan["env"].items() if name != "PYTHONPATH"}
        os.execve(plan["python"], [plan["python"], *command("server", channel)], env)
    except Exception as error:
        print(error, flush=True)
    finally:
        os._exit(1)


def _confine(plan: Plan, spared: list[int]) -> None:
    if plan["kind"] == "namespaces":
        namespaces.furnish(plan)
        drop_privileges()
        landlock.confine_sockets()
    else:
        landlock.confine(plan["view"]["access"])
    seccomp.restrict([os.getpid(), *filter(None, spared)])


def _guard(evo: int, broker: Broker | None) -> None:
    events = select.poll()
    events.register(sys.stdin, select.POLLIN)
    if broker:
        events.register(broker.listener, select.POLLIN)
    while os.getppid() == evo:  # A fork of evo may keep stdin open after evo was killed.
        for source, event in events.poll(_LOOK_FOR_EVO_MS):
            if not (broker and source == broker.listener and event & select.POLLIN):
                return
            broker.decide()

"""Finds, measures and ends the processes beneath this one."""

from __future__ import annotations

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .linux import SET_CHILD_SUBREAPER, prctl

LINUX = sys.platform == "linux"
_PAGE = os.sysconf("SC_PAGE_SIZE")


class Process(NamedTuple):
    """A process at one moment. `resident` is in bytes, and counts shared pages in full."""

    pid: int
    parent: int
    threads: int
    resident: int


def adopt_orphans() -> None:
    """Keep daemons beneath this process when their parents end, where the system can."""
    if LINUX:
        prctl(SET_CHILD_SUBREAPER, 1)


def descendants() -> list[Process]:
    """All processes beneath this one, parents first."""
    children: dict[int, list[Process]] = {}
    for process in _from_proc() if LINUX else _from_ps():
        children.setdefault(process.parent, []).append(process)
    found = children.pop(os.getpid(), [])
    for process in found:
        found.extend(children.pop(process.pid, []))
    return found


def _from_proc() -> list[Process]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", 0) as stat:  # noqa: PTH123
            fields = stat.read().rpartition(b")")[2].split()
            found.append(Process(int(pid), int(fields[1]), int(fields[17]), int(fields[21]) * _PAGE))
    return found


def _from_ps() -> list[Process]:
    import subprocess

    with subprocess.Popen(["/bin/ps", "-Ao", "pid=,ppid=,rss="], stdout=subprocess.PIPE) as ps:
        rows = [map(int, line.split()) for line in ps.communicate()[0].splitlines()]
    return [Process(pid, parent, 1, kb * 1024) for pid, parent, kb in rows if pid != ps.pid]


def proportional(process: Process) -> int:
    """Its memory in bytes, with each shared page divided among its sharers. Slower than `resident`."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process.pid}/smaps_rollup").read_bytes().split(b"Pss:")[1].split()[0]) * 1024
    return process.resident


def open_files(pid: int) -> list[os.stat_result]:
    """The files and sockets that a process holds, as far as the system shows them."""
    found = []
    with suppress(OSError):
        for link in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                found.append(link.stat())
    return found


def kill(pid: int) -> None:
    """Kill a descendant, and the process group that it leads, which reaches children as they are born."""
    for send in (os.killpg, os.kill):
        with suppress(ProcessLookupError, PermissionError):
            send(pid, signal.SIGKILL)


def end_descendants() -> None:
    """Kill and reap all processes beneath this one. Costs one system call when there are none."""
    with suppress(ChildProcessError):
        while True:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
            for process in reversed(descendants()):
                kill(process.pid)
            time.sleep(0.001)

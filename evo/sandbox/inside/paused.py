"""A program that has paused in the server, so that each run can go on from there in a fork."""

from __future__ import annotations

import gc
import os
import random
import select
import stat
import tempfile
import threading
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from types import BuiltinFunctionType

from . import processes


class Paused:
    """Raises `RuntimeError` if forks would lack a part of the program, or share one. `own` are ours."""

    def __init__(self, own: Container[int]) -> None:
        if threading.active_count() > 1 or processes.descendants():
            raise RuntimeError("It has started a thread or a process.")
        if not processes.LINUX or " rw-s " in Path("/proc/self/maps").read_text(errors="replace"):
            raise RuntimeError("It may hold shared memory.")
        relied_on = (time.monotonic, time.time, time.sleep, select.select, os.fork)
        if not all(isinstance(each, BuiltinFunctionType) for each in relied_on):
            raise RuntimeError("It has replaced the server's clock or its tools, as freezegun and gevent do.")
        self._blank: dict[int, list[int]] = {}
        for descriptor in map(int, os.listdir("/proc/self/fd")):  # noqa: PTH208
            with suppress(OSError):  # That of the listing itself is closed by now.
                file = os.fstat(descriptor)
                if stat.S_ISREG(file.st_mode) and not (file.st_nlink or file.st_size):
                    self._blank.setdefault(file.st_ino, []).append(descriptor)
                elif descriptor not in own and not stat.S_ISCHR(file.st_mode):
                    raise RuntimeError("It holds a file or a socket open.")
        self._random = random.getstate()
        gc.freeze()

    def resume(self, env: dict[str, str]) -> None:
        """Make this fork the program again, with empty temporary files of its own, as for captured output."""
        for descriptors in self._blank.values():
            with tempfile.TemporaryFile(buffering=0) as file:
                for descriptor in descriptors:
                    os.dup2(file.fileno(), descriptor, os.get_inheritable(descriptor))
        random.setstate(self._random)  # A fork seeds it anew, also where the program has seeded it.
        os.environ.update(env)

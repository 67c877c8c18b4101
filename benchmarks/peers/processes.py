"""A command with all its descendants: their memory, and their end. Linux only."""

import ctypes
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

PR_SET_CHILD_SUBREAPER = 36
LOG = "output.log"


@contextmanager
def running(command: Sequence[str], folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run `command` in `folder`, as the only child of this process. Nothing of it outlives the block."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # An orphan then stays our descendant.
    (folder / "tmp").mkdir()
    # No key, proxy, tracking server or Python setting of the user's reaches a tool.
    environment = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), "TMPDIR": str(folder / "tmp")}
    with (folder / LOG).open("wb") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        while descendants := _descendants():
            for descendant in descendants:
                with suppress(psutil.NoSuchProcess):
                    descendant.kill()
            psutil.wait_procs(descendants, timeout=0.1)


def megabytes() -> float:
    """The PSS of all that is `running`."""
    return sum(map(memory, _descendants())) / 1e6


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def memory(process: psutil.Process) -> int:
    """Its PSS in bytes; 0 if it has ended."""
    with suppress(psutil.NoSuchProcess):
        try:
            return process.memory_full_info().pss
        except psutil.AccessDenied:  # evo's sandbox hides its PSS from all but root. RSS is no less.
            return process.memory_info().rss
    return 0

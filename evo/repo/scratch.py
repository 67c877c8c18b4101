"""Temporary folders that do not outlive a killed run for long."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evo.sandbox import discard

_PREFIX = "evo-run-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, deleted on exit. It also deletes those that killed runs left behind."""
    for mark in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/owned"):
        with suppress(OSError):
            if mark.parent.lstat().st_uid == os.getuid():
                with mark.open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    discard(mark.parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    with (folder / "new").open("w") as lock:
        # The mark gets its name only once it is locked, or another run could take the folder for a dead one.
        fcntl.flock(lock, fcntl.LOCK_EX)
        (folder / "new").rename(folder / "owned")
        try:
            yield folder
        finally:
            discard(folder)

"""Temporary folders that do not outlive a killed run for long."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "evo-run-"


def remove(path: Path) -> None:
    """Delete a file, a link or a tree, whatever permissions a candidate left on it."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):  # A locked folder, or a tree deeper than Python can walk.
        subprocess.run(["chmod", "-R", "u+rwx", path.absolute()], capture_output=True, check=False)
        subprocess.run(["rm", "-rf", path.absolute()], capture_output=True, check=False)
        if path.exists():
            raise


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, deleted on exit. It also deletes those that killed runs left behind."""
    for mark in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/owned"):
        with suppress(OSError):
            if mark.parent.lstat().st_uid == os.getuid():
                with mark.open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    remove(mark.parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    with (folder / "new").open("w") as lock:
        # The mark gets its name only once it is locked, or another run could take the folder for a dead one.
        fcntl.flock(lock, fcntl.LOCK_EX)
        (folder / "new").rename(folder / "owned")
        try:
            yield folder
        finally:
            remove(folder)

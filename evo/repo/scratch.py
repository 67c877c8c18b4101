"""Temporary folders that do not outlive a killed run for long."""

import fcntl
import os
import shutil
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
    path.chmod(0o700)
    for folder, folders, _ in os.walk(path):
        for inner in (Path(folder, name) for name in folders):
            if not inner.is_symlink():
                inner.chmod(0o700)
    shutil.rmtree(path)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, deleted on exit. It also deletes those that killed runs left behind."""
    for mark in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/owned"):
        with suppress(OSError), mark.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if mark.parent.lstat().st_uid == os.getuid():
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

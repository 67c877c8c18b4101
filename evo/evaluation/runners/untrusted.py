"""Reads files that a run may have written."""

import os
import stat
from contextlib import ExitStack
from pathlib import Path, PurePath

LIMIT = 128 * 2**20


def read(folder: Path, path: str, limit: int = LIMIT) -> bytes:
    """The first `limit` bytes of the regular file `path` beneath `folder`.

    Anything else reads as empty: a missing file, a FIFO, or a path that leads through a link or `..`.
    """
    parts = PurePath(path).parts
    if not parts or parts[0].startswith("/") or ".." in parts:
        return b""
    with ExitStack() as stack:
        try:
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            for part in parts:
                descriptor = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
                stack.callback(os.close, descriptor)
            status = os.fstat(descriptor)
            return os.read(descriptor, min(status.st_size, limit)) if stat.S_ISREG(status.st_mode) else b""
        except (OSError, ValueError):
            return b""

"""Paths as people type them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """`path` with its `~` filled in. As in a shell, an unknown ~user is a plain name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  Path's own method raises there.


def resolved(path: str | os.PathLike[str]) -> Path:
    """The same, made absolute and with its links followed. Unlike Path's method, it raises on no loop."""
    return Path(os.path.realpath(expanded(path)))

"""Paths as people type them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """`path` with its `~` filled in. Path's own method raises on an unknown ~user, which is a name here."""
    return Path(os.path.expanduser(path))  # noqa: PTH111

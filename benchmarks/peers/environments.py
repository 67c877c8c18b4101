"""Virtual environments that hold one release each, made on first use."""

import subprocess
import sys
import venv
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from benchmarks.released import CACHE

FOLDER = CACHE / "environments" / sys.implementation.cache_tag
PYTEST = f"pytest=={version('pytest')}"
"""Every tool runs its tests in the environment of this release: no plug-in slows any of them."""


def python_with(release: str) -> Path:
    """The interpreter of an environment with only `release`, such as ``gepa==0.1.4``, and what it needs."""
    folder = FOLDER / release.replace("==", "-")
    python, complete = folder / "bin/python", folder / "complete"
    with FileLock(FOLDER / "lock"):
        if not complete.exists():
            print(f"Installing {release} in {folder}", file=sys.stderr)
            venv.create(folder, clear=True, symlinks=True)
            venv.create(FOLDER / "pip", symlinks=True, with_pip=True)
            pip = [str(FOLDER / "pip/bin/python"), "-m", "pip", "--python", str(python)]
            subprocess.run([*pip, "install", "--quiet", release], check=True)
            complete.touch()
    return python

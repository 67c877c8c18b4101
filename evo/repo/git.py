"""Calling git."""

import os
import subprocess
from pathlib import Path

from evo.core.candidate import decode
from evo.core.errors import InputError, MachineryError


def git(folder: Path, *args: str, stdin: bytes = b"", personal: bool = False) -> bytes:
    """Run git in `folder` and return its output; raise `MachineryError` with its message if it fails.

    The user's own git settings (line ends, diff prefixes, ignored files) apply only when `personal`.
    """
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    if not personal:
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    # A repository's own config could name a program for git to run, outside any sandbox.
    command = ["git", "-c", "core.fsmonitor=false", *args]
    try:
        done = subprocess.run(command, cwd=folder, env=env, input=stdin, capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError("evo needs git, which is not on the PATH. Install git.") from None
    if done.returncode:
        raise MachineryError(decode(done.stderr).strip())
    return done.stdout


def paths(folder: Path, *args: str) -> list[str]:
    """The paths that a git command lists, under the user's own settings."""
    return [decode(path) for path in git(folder, *args, "-z", personal=True).split(b"\0") if path]

"""Calling git."""

import os
import subprocess
from pathlib import Path

from evo.core.candidate import decode
from evo.core.errors import EvoError, InputError, MachineryError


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


def top_of(folder: Path) -> Path | None:
    """The top of the working tree that holds `folder`."""
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def is_foreign(path: Path) -> bool:
    """Whether it may be somebody else's work: another user owns it, or git tracks it or a file beneath it."""
    if path.lstat().st_uid != os.getuid():
        return True
    if not (top := top_of(path.parent)):
        return False
    try:
        # From the top, since a folder beneath it can pose as a repository of its own.
        return bool(paths(top, "ls-files", f":(literal,icase){path.relative_to(top)}"))
    except EvoError:
        return True

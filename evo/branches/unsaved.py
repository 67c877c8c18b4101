"""Unsaved work in the files that a merge changes. It stays, on top of the merged lines."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evo.branches import trees
from evo.branches.repository import GitError, Repository
from evo.core.errors import EvoError
from evo.experiment.files import write_whole
from evo.repo import scratch_folder

_UNSTAGED, _STAGED = " M", "M "
"""As `git status` says it. In both, the file holds all of the work, and the index nothing more."""


@dataclass(frozen=True)
class Overlap:
    """A file that both the user and the merge have changed."""

    path: str
    present: bytes
    combined: bytes
    is_staged: bool
    old: trees.Entry
    new: trees.Entry


def overlaps(checkout: Repository, old: str, new: str) -> list[Overlap]:
    """For a move from the tree `old` to `new`. Raises `EvoError` if some work cannot stay as it is."""
    states = checkout.unsaved()
    both = [path for path in checkout.listed("diff-tree", "-r", "--name-only", old, new) if path in states]
    found = {path: _overlap(checkout, path, states[path], old, new) for path in both}
    if stuck := [path for path, each in found.items() if each is None]:
        raise EvoError(_remedy(checkout, {path: states[path] for path in stuck}))
    return [each for each in found.values() if each]


@contextmanager
def kept(checkout: Repository, files: list[Overlap]) -> Iterator[None]:
    """Inside it, git's fast-forward passes over the `files`, since their index has the new version already.

    They hold the user's lines at every moment, so a crash loses none.
    """
    try:
        for each in files:
            _put(checkout, each.path, each.combined, each.new)
        yield
    except EvoError:
        for each in files:
            _put(checkout, each.path, each.present, each.old)
        raise
    finally:
        for each in files:
            if each.is_staged:
                checkout.run("update-index", "--", each.path)


def _put(checkout: Repository, path: str, content: bytes, indexed: trees.Entry) -> None:
    file = checkout.top / path
    write_whole(file, content, mode=file.stat().st_mode)
    checkout.run("update-index", "--cacheinfo", *indexed, path)


def _overlap(checkout: Repository, path: str, state: str, old: str, new: str) -> Overlap | None:
    before, after, file = (
        trees.entry(checkout, old, path),
        trees.entry(checkout, new, path),
        checkout.top / path,
    )
    if state not in (_UNSTAGED, _STAGED) or file.is_symlink():
        return None
    if not (before and after and before.mode == after.mode):
        return None
    present = file.read_bytes()
    sides = (checkout.run("cat-file", "--filters", f"--path={path}", each.blob) for each in (before, after))
    with scratch_folder() as scratch:
        names = [str(scratch / name) for name in ("present", "old", "new")]
        for name, content in zip(names, (present, *sides), strict=True):
            Path(name).write_bytes(content)
        try:
            combined = checkout.run("merge-file", "--stdout", *names)
        except GitError:
            return None
    return Overlap(path, present, combined, state == _STAGED, before, after)


def _remedy(checkout: Repository, states: dict[str, str]) -> str:
    cause = (
        f"Your unsaved work in {', '.join(states)} cannot be combined with the merge. Nothing was changed."
    )
    if new := [path for path, state in states.items() if state[0] in "?A"]:
        return f"{cause} The merge adds {', '.join(new)} too. Give yours another name, and type this again."
    git = ["git"] if checkout.top == Path.cwd() else ["git", "-C", str(checkout.top)]
    return (
        f"{cause} Set it aside, type this again, and bring it back. Git then marks any lines that clash:\n"
        f"  {shlex.join([*git, 'stash', 'push', '--', *states])}\n  {shlex.join([*git, 'stash', 'pop'])}"
    )

"""Carrying a patch from the snapshot that it was made for, unsaved work and all, over to a commit."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evo.branches import trees
from evo.branches.repository import GitError, Repository
from evo.branches.trees import ConflictError, Entry
from evo.core.candidate import decode
from evo.core.errors import InputError, MachineryError
from evo.repo import scratch_folder
from evo.repo.git import git

_FILE = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_ORIGINAL = re.compile(rb"^index ([0-9a-f]+)\.\.", re.MULTILINE)


def patched(repo: Repository, tree: str, patch: Path, folder: Path) -> str:
    """`tree` with the changes of `patch` and no others. The patch's paths start at `folder`.

    Raises `ConflictError` if it changes lines that `tree` does not have.
    """
    before: dict[str, Entry | None] = {}
    after: dict[str, Entry | None] = {}
    with taken_apart(patch) as (parts, bench):
        for name, part in parts:
            path = str((folder / name).relative_to(repo.top))
            before[path], after[path] = _both_sides(repo, tree, path, part, bench, bench / name)
    return trees.three_way(repo, trees.changed(repo, tree, before), tree, trees.changed(repo, tree, after))


@contextmanager
def taken_apart(patch: Path) -> Iterator[tuple[list[tuple[str, bytes]], Path]]:
    """Each file's name and its part of `patch`; and an empty repository in which to apply them."""
    with scratch_folder() as scratch:
        (bench := scratch / "git").mkdir()
        git(bench, "init", "--quiet", "--template=")
        parts = list(filter(None, _FILE.split(read_patch(patch))))
        try:
            counts = [decode(git(bench, "apply", "--numstat", "-z", stdin=part)) for part in parts]
        except MachineryError as error:
            raise InputError(f"{patch} is damaged: {error}") from None
        yield [(each.split("\t", 2)[2][:-1], part) for each, part in zip(counts, parts, strict=True)], bench


def original_blob(part: bytes) -> str | None:
    """The start of the hash of the file that `part` changes; `None` if it makes a new one."""
    named = _ORIGINAL.search(part)
    return decode(named[1]) if named and named[1].strip(b"0") else None


def read_patch(patch: Path) -> bytes:
    """One of a run's patches."""
    try:
        return patch.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {patch}: {error.strerror}. Do the run again.") from None


def _both_sides(
    repo: Repository, tree: str, path: str, part: bytes, bench: Path, file: Path
) -> tuple[Entry | None, Entry | None]:
    """One file before and after its `part` of the patch, as git would store it."""
    ours = trees.entry(repo, tree, path)
    on_disk = repo.run("cat-file", "--filters", f"--path={path}", ours.blob) if ours else None
    # Git goes on storing CRLF in a file that was committed with it, whatever core.autocrlf says.
    converts = ours is None or trees.store(repo, on_disk or b"", path) == ours.blob

    def stored(content: bytes) -> Entry:
        mode = ours.mode if ours else trees.EXECUTABLE if os.access(file, os.X_OK) else trees.PLAIN
        return Entry(mode, trees.store(repo, content, path if converts else None))

    for original in _originals(repo, path, part, on_disk):
        try:
            if original is not None:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(original)
            git(bench, "apply", "--whitespace=nowarn", stdin=part)
        except MachineryError:
            continue
        before = None if original is None else stored(original)
        after = stored(file.read_bytes()) if file.exists() else None
        git(bench, "clean", "-dfxq")
        return before, after
    raise ConflictError([path])


def _originals(repo: Repository, path: str, part: bytes, committed: bytes | None) -> list[bytes | None]:
    """What the file may have been when the run read it. The patch names its hash, and a match comes first."""
    if (wanted := original_blob(part)) is None:
        return [None]
    found = [] if committed is None else [committed]
    with suppress(OSError):
        found.insert(0, (repo.top / path).read_bytes())
    with suppress(GitError):
        found.append(repo.run("cat-file", "blob", wanted))
    return [*sorted(found, key=lambda content: not blob_hash(content).startswith(wanted))]


def blob_hash(content: bytes) -> str:
    """What a patch calls a file with this content."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()

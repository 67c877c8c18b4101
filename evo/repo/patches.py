"""Candidates as git patches, and back."""

import logging
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from evo.core.candidate import Candidate, Changes, decode, encode
from evo.core.errors import InputError, MachineryError
from evo.repo.git import git
from evo.repo.scratch import scratch_folder
from evo.repo.snapshot import Snapshot
from evo.repo.workspace import write_changed

log = logging.getLogger(__name__)

MAX_PATCH_BYTES = 50_000_000
_PREFIX_DEPTHS = (1, 0, 2, 3, 4)
"""Folders to drop from a patch's paths: git's a/, none, or also those above the task's repository."""


def export_patch(snapshot: Snapshot, candidate: Candidate) -> bytes:
    """The patch that `git apply` takes to turn the repository into `candidate`."""
    with _repository() as folder:
        _copy(snapshot, candidate.changes, folder / "old")
        (folder / "new").mkdir()
        for path, text in candidate.changes.items():
            if text is not None:
                (folder / "new" / path).parent.mkdir(parents=True, exist_ok=True)
                write_changed(folder / "new" / path, text, snapshot.root / path)
        return git(folder, "diff", "--binary", "--no-renames", _tree(folder, "old"), _tree(folder, "new"))


def import_patch(snapshot: Snapshot, patch: Path) -> Candidate:
    """The candidate that a patch file, from `git diff` or `diff -u`, makes of the snapshot."""
    if patch.stat().st_size > MAX_PATCH_BYTES:
        raise InputError(f"start: {patch} is over the limit of {MAX_PATCH_BYTES // 10**6} MB.")
    text = decode(patch.read_bytes()).removeprefix("\ufeff")
    if not text.strip():
        return Candidate(snapshot)
    text += "" if text.endswith("\n") else "\n"
    # Git and diff never end a header in CRLF. An editor did, and then the files may have either line end.
    resaved = re.search(r"^(\+\+\+|diff --git) .*\r$", text, re.MULTILINE)
    errors = []
    for depth, reading in product(_PREFIX_DEPTHS, [text.replace("\r\n", "\n"), text] if resaved else [text]):
        try:
            return Candidate(snapshot).changed(_applied(snapshot, encode(reading), depth))
        except MachineryError as error:
            errors.append(error)
    raise InputError(f"start: {patch} does not apply to the task's repository.\n{errors[0]}")


def apply_command(repo: Path, patch: Path) -> str:
    """The shell command that applies `patch` to `repo`, from any folder."""
    try:
        prefix = decode(git(repo, "rev-parse", "--show-prefix", personal=True)).strip("/\n")
    except MachineryError:
        prefix = ""
    # Inside a larger repository git reads the patch's paths from the top, and silently skips them.
    inside = [f"--directory={prefix}"] if prefix else []
    return shlex.join(["git", "-C", str(repo.absolute()), "apply", *inside, str(patch.absolute())])


def _applied(snapshot: Snapshot, patch: bytes, depth: int) -> Changes:
    with _repository() as folder:

        def apply(*options: str) -> str:
            return decode(git(folder, "apply", f"-p{depth}", "--whitespace=nowarn", *options, stdin=patch))

        # The old name of a renamed file is listed only in reverse.
        rows = (apply("--numstat", "-z") + apply("--numstat", "-z", "--reverse")).split("\0")
        files = {path: folder / path for path in sorted(row.split("\t", 2)[2] for row in rows if row)}
        _copy(snapshot, files, folder)
        apply()
        if any(file.is_symlink() for file in files.values()):
            raise InputError("start: the patch makes a symbolic link, which a candidate cannot hold.")
        texts = {path: decode(file.read_bytes()) if file.is_file() else None for path, file in files.items()}
        for path, text in texts.items():
            if text is not None and os.access(files[path], os.X_OK):
                write_changed(files[path], text, snapshot.root / path)
                if not os.access(files[path], os.X_OK):
                    log.warning("start: %s will not be executable. Only a new file with #! becomes so.", path)
        return texts


@contextmanager
def _repository() -> Iterator[Path]:
    """A throw-away git repository that takes bytes as they are, whatever a .gitattributes says."""
    with scratch_folder() as scratch:
        folder = scratch / "git"
        folder.mkdir()
        git(folder, "init", "--quiet", "--template=")
        (folder / ".git/info").mkdir()
        (folder / ".git/info/attributes").write_text("* -text -filter -ident -working-tree-encoding !diff\n")
        yield folder


def _copy(snapshot: Snapshot, paths: Iterable[str], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for path in filter(snapshot.__contains__, paths):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(snapshot.root / path, folder / path)


def _tree(repository: Path, name: str) -> str:
    """The id of the git tree of the folder `name`."""
    git(repository, "read-tree", "--empty")
    git(repository / name, "--git-dir=../.git", "--work-tree=.", "add", "--all", "--force")
    return decode(git(repository, "write-tree")).strip()

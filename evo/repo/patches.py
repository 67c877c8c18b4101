"""Candidates as git patches, and back."""

import shlex
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from evo.core.candidate import Candidate, decode, encode
from evo.core.errors import InputError, MachineryError
from evo.repo.git import git, paths
from evo.repo.snapshot import Snapshot


@contextmanager
def _staged(snapshot: Snapshot, files: Iterable[str]) -> Iterator[tuple[Path, str]]:
    """A throw-away git repository with the original `files`, and the id of their tree."""
    with tempfile.TemporaryDirectory(prefix="evo-git-") as name:
        folder = Path(name)
        git(folder, "init", "--quiet", "--template=")
        (folder / ".git/info").mkdir()
        # Overrides any .gitattributes: git must take the bytes as they are.
        (folder / ".git/info/attributes").write_text("* -text -filter -ident -working-tree-encoding !diff\n")
        for path in files:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(snapshot.root / path, folder / path)
        git(folder, "add", "--all", "--force")
        yield folder, decode(git(folder, "write-tree")).strip()


def export_patch(snapshot: Snapshot, candidate: Candidate) -> bytes:
    """The patch that `git apply` takes to turn the repository into `candidate`."""
    with _staged(snapshot, (path for path in candidate.changes if path in snapshot)) as (folder, original):
        for path, text in candidate.changes.items():
            if text is None:
                (folder / path).unlink()
            else:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(encode(text))
        git(folder, "add", "--all", "--force")
        return git(folder, "diff", "--cached", "--binary", "--no-renames", original)


def import_patch(snapshot: Snapshot, patch: Path) -> Candidate:
    """The candidate that a patch file makes of the snapshot."""
    text = patch.read_bytes()
    if not text.strip():
        return Candidate(snapshot)
    with _staged(snapshot, snapshot) as (folder, original):
        try:
            git(folder, "apply", "--index", "--whitespace=nowarn", stdin=text)
        except MachineryError as error:
            raise InputError(f"start: {patch} does not apply to the task's repository.\n{error}") from None
        files = {
            path: folder / path for path in paths(folder, "diff-index", "--cached", "--name-only", original)
        }
        if any(file.is_symlink() for file in files.values()):
            raise InputError(f"start: {patch} makes a symbolic link, which a candidate cannot hold.")
        changes = {
            path: decode(file.read_bytes()) if file.is_file() else None for path, file in files.items()
        }
    return Candidate(snapshot).changed(changes)


def apply_command(repo: Path, patch: Path) -> str:
    """The shell command that applies `patch` to `repo`, from any folder."""
    try:
        prefix = decode(git(repo, "rev-parse", "--show-prefix", personal=True)).strip("/\n")
    except MachineryError:
        prefix = ""
    # Inside a larger repository git reads the patch's paths from the top, and silently skips them.
    return shlex.join(
        ["git", "-C", str(repo), "apply", *[f"--directory={prefix}"] * bool(prefix), str(patch)]
    )

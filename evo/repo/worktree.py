"""Git worktrees for agents: each a checkout of a private copy that has one commit and no history."""

import shutil
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from evo.core.candidate import Changes, Files, decode, encode
from evo.core.errors import RefusedEditError
from evo.repo.editable import MAX_FILE_BYTES
from evo.repo.git import git
from evo.repo.snapshot import Snapshot
from evo.repo.workspace import Workspace

_AS_EVO = ("-c", "user.name=evo", "-c", "user.email=evo@localhost", "-c", "maintenance.auto=false")


class PrivateCopy:
    """The git objects of `source`, kept in `folder`. Its worktrees share them, and can only read them."""

    def __init__(self, folder: Path, source: Path, links: Mapping[str, Path], snapshot: Snapshot) -> None:
        self.objects = folder / "objects"
        self._folder = folder
        self._layout = source, links, snapshot
        self._lock = threading.Lock()

    def worktree(self, folder: Path, changes: Changes) -> "Worktree":
        """A new worktree beneath `folder`, with `changes` committed."""
        source, links, snapshot = self._layout
        with self._lock:
            if not (self._folder / "index").exists():
                _init(self._folder, links)
                git(source, f"--git-dir={self._folder}", "--work-tree=.", "add", "--all")
        tree = Worktree(folder)
        Workspace(source, tree.root, links, snapshot.added).checkout(changes)
        _init(tree.ours, links)
        (tree.ours / "objects/info/alternates").write_bytes(bytes(self.objects))
        tree.git("add", "--all")
        # A repository may track files that its .gitignore matches.
        missed = [path for path in tree.listed("--others") if path in snapshot or path in changes]
        tree.git("update-index", "--add", "-z", "--stdin", stdin=encode("\0".join([*missed, ""])))
        tree.git(*_AS_EVO, "commit", "--quiet", "--allow-empty", "--message=The code as it is")
        shutil.copytree(tree.ours, tree.root / ".git")
        git(tree.root, "config", "core.bare", "false")
        return tree


class Worktree:
    """The files at `root`, with a git folder there that is the agent's own.

    That folder could name programs for git to run, so evo reads the changes through another one, `ours`.
    """

    def __init__(self, folder: Path) -> None:
        self.root = folder / "repo"
        self.ours = folder / "git"

    def git(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run git on the files, with our git folder."""
        return git(self.root, f"--git-dir={self.ours}", "--work-tree=.", *args, stdin=stdin)

    def listed(self, *which: str) -> list[str]:
        """The paths that `git ls-files` gives with these options."""
        return sorted(set(decode(self.git("ls-files", "-z", *which)).split("\0")) - {""})

    def changes(self, before: Files, allowed: Callable[[str], bool]) -> tuple[Changes, dict[str, str]]:
        """What became of the files `before`; and why, for each changed path that is left out."""
        found: dict[str, str | None] = {}
        left_out = {}
        if self.root.is_dir() and not self.root.is_symlink():
            for path in self.listed("--modified", "--others", "--exclude-standard"):
                try:
                    if not allowed(path):
                        raise RefusedEditError("no patch may change it")
                    found[path] = self._text(path, before.get(path))
                except RefusedEditError as refusal:
                    left_out[path] = str(refusal)
                except OSError:
                    left_out[path] = "it cannot be read"
        return found, left_out

    def _text(self, path: str, old: str | None) -> str | None:
        file = self.root / path
        if any(each.is_symlink() for each in (file, *file.parents[: path.count("/")])):
            raise RefusedEditError("it is a link")  # It could lead to the hidden tests.
        if not file.is_file():
            return None
        if file.stat().st_size > MAX_FILE_BYTES:
            raise RefusedEditError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
        new = decode(file.read_bytes())
        if "\0" in new and old is None:
            raise RefusedEditError("it is a new binary file, as builds and tests leave behind")
        return _with_ends_of(old, new) if old and "\0" not in new else new


def _with_ends_of(old: str, new: str) -> str:
    """Many tools write LF into a file of CRLF. That is undone, unless it is the only change."""
    as_crlf = new.replace("\r\n", "\n").replace("\n", "\r\n")
    return as_crlf if 0 < old.count("\r\n") == old.count("\n") and as_crlf != old else new


def _init(folder: Path, links: Mapping[str, Path]) -> None:
    (folder / "info").mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--bare", "--quiet", "--template=", "--initial-branch=main")
    (folder / "info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")
    (folder / "info/exclude").write_text("".join(f"/{name}\n" for name in links) + "__pycache__\n.*_cache\n")

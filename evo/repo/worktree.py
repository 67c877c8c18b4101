"""Git worktrees for agents: each a checkout of a private copy that has one commit and no history."""

import shutil
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from evo.core.candidate import Changes, Files, decode
from evo.repo.editable import MAX_FILE_BYTES
from evo.repo.git import git
from evo.repo.workspace import Workspace

_AS_EVO = ("-c", "user.name=evo", "-c", "user.email=evo@localhost")


class PrivateCopy:
    """The git objects of `source`, kept in `folder`. Its worktrees share them, and can only read them."""

    def __init__(self, folder: Path, source: Path, links: Mapping[str, Path], added: Files) -> None:
        self.objects = folder / "objects"
        self._folder = folder
        self._layout = source, links, added
        self._lock = threading.Lock()

    def worktree(self, folder: Path, changes: Changes) -> "Worktree":
        """A new worktree beneath `folder`, with `changes` committed."""
        source, links, added = self._layout
        with self._lock:
            if not (self._folder / "index").exists():
                _init(self._folder, links)
                git(source, f"--git-dir={self._folder}", "--work-tree=.", "add", "--all")
        tree = Worktree(folder)
        Workspace(source, tree.root, links, added).checkout(changes)
        _init(tree.ours, links)
        (tree.ours / "objects/info/alternates").write_bytes(bytes(self.objects))
        tree.git("add", "--all")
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

    def git(self, *args: str) -> bytes:
        """Run git on the files, with our git folder."""
        return git(self.root, f"--git-dir={self.ours}", "--work-tree=.", *args)

    def changes(self, wanted: Callable[[str], bool]) -> dict[str, str | None]:
        """What became of the `wanted` paths. A link is passed over: it could lead to the hidden tests."""
        if self.root.is_symlink() or not self.root.is_dir():
            return {}
        listed = self.git("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        found: dict[str, str | None] = {}
        for path in filter(wanted, sorted(set(decode(listed).split("\0")) - {""})):
            file = self.root / path
            if any(each.is_symlink() for each in (file, *file.parents[: path.count("/")])):
                continue
            if not file.is_file():
                found[path] = None
            elif file.stat().st_size <= MAX_FILE_BYTES:
                found[path] = decode(file.read_bytes())
        return found


def _init(folder: Path, links: Mapping[str, Path]) -> None:
    (folder / "info").mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--bare", "--quiet", "--template=", "--initial-branch=main")
    (folder / "info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")
    (folder / "info/exclude").write_text("".join(f"/{name}\n" for name in links) + "__pycache__\n.*_cache\n")

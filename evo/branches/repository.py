"""The user's repository, under their own git settings."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from evo.core.candidate import decode, encode
from evo.core.errors import EvoError, InputError
from evo.repo.listing import is_litter

_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
"""Git sets them for a hook, where they would lead every command to one index."""


class GitError(EvoError):
    """Git refused. The message is its own."""

    def __init__(self, done: "subprocess.CompletedProcess[bytes]") -> None:
        super().__init__(decode(done.stderr).strip() or f"git ended with status {done.returncode}.")
        self.code, self.output = done.returncode, decode(done.stdout)


@dataclass(frozen=True)
class Repository:
    """One worktree of a repository. Of its methods, only `advance` can touch its files or its index."""

    top: Path

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        """The repository that `folder` is in."""
        try:
            return cls(Path(cls(folder).ask("rev-parse", "--show-toplevel")))
        except GitError as error:
            raise InputError(
                f"{folder} is not in a git repository, so it can have no branch. Make one with git init, "
                f"and commit the code. Git says: {error}"
            ) from None

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
        """What a git command prints."""
        ours = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
        ours |= {"GIT_OPTIONAL_LOCKS": "0", **env}  # Or `git status` rewrites the index.
        command = ["git", "-C", str(self.top), *args]
        try:
            done = subprocess.run(command, env=ours, input=stdin, capture_output=True, check=False)
        except FileNotFoundError:
            raise InputError("evo needs git, which is not on the PATH. Install git.") from None
        if done.returncode:
            raise GitError(done)
        return done.stdout

    def ask(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> str:
        """The same as text, without its last line end."""
        return decode(self.run(*args, stdin=stdin, env=env)).removesuffix("\n")

    def maybe(self, *args: str) -> str | None:
        """The same, or `None` if git has no answer."""
        try:
            return self.ask(*args)
        except GitError:
            return None

    def listed(self, command: str, *args: str) -> list[str]:
        """The items that a command lists."""
        return [each for each in decode(self.run(command, "-z", *args)).split("\0") if each]

    @property
    def common(self) -> Path:
        """The git folder that all its worktrees share."""
        return (self.top / self.ask("rev-parse", "--git-common-dir")).resolve()

    @property
    def head(self) -> str:
        """The commit that is checked out."""
        if commit := self.maybe("rev-parse", "--verify", "HEAD^{commit}"):
            return commit
        raise InputError(f"{self.top} has no commit yet, so a branch has nowhere to start. Commit the code.")

    @property
    def current(self) -> str | None:
        """The branch that is checked out, if any."""
        return (self.maybe("symbolic-ref", "HEAD") or "").removeprefix("refs/heads/") or None

    def tip(self, branch: str) -> str | None:
        """The last commit of a branch, if there is one of that name."""
        return self.maybe("show-ref", "--verify", "--hash", f"refs/heads/{branch}")

    def unsaved(self) -> dict[str, str]:
        """Git's two letters for each path that is changed or untracked, bar venvs and the like."""
        rows = self.listed("status", "--porcelain", "--no-renames", "--untracked-files=all")
        return {row[3:]: row[:2] for row in rows if not is_litter(row[3:])}

    def checkout_of(self, branch: str) -> "Repository | None":
        """The worktree that is on `branch`, if any."""
        path = self.ask("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")
        return Repository(Path(path)) if path and Path(path).is_dir() else None

    def commit(self, tree: str, parent: str, message: str) -> str:
        """A commit that is on no branch yet. It is the user's; evo's, if git does not know who that is."""
        env: dict[str, str] = {}
        for role in ("AUTHOR", "COMMITTER"):
            if self.maybe("var", f"GIT_{role}_IDENT") is None:
                env |= {f"GIT_{role}_NAME": "evo", f"GIT_{role}_EMAIL": "evo@localhost"}
        sign = ["-S"] if self.maybe("config", "--type=bool", "commit.gpgSign") == "true" else []
        return self.ask("commit-tree", *sign, "-p", parent, tree, stdin=encode(message), env=env)

    def advance(self, branch: str, old: str, new: str) -> None:
        """Move `branch` on to a descendant. Where it is checked out, git keeps unsaved work or refuses."""
        if self.tip(branch) != old:
            raise EvoError(f"{branch} has moved meanwhile, and is left as it is. Type the command again.")
        if tree := self.checkout_of(branch):
            careful = ("--no-autostash", "--no-overwrite-ignore", "--no-squash", "--no-verify-signatures")
            # Hooks may be kept in the tree, where the patch could have written one.
            tree.run("-c", f"core.hooksPath={os.devnull}", "merge", "--quiet", "--ff-only", *careful, new)
        else:
            # Unlike update-ref, this refuses a branch that is being rebased.
            self.run("branch", "--force", "--", branch, new)

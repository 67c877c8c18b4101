"""Making git trees without the user's index or files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from evo.branches.repository import GitError, Repository
from evo.core.candidate import encode
from evo.core.errors import InputError
from evo.repo import scratch_folder

PLAIN, EXECUTABLE = "100644", "100755"
_NOBODY = {f"GIT_{role}_{part}": "evo" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
_BAD_USAGE = 129


class Entry(NamedTuple):
    """A file of a tree."""

    mode: str
    blob: str


class ConflictError(Exception):
    """Two changes to `paths` do not go together."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(paths)
        self.paths = paths


def tree_of(repo: Repository, commit: str) -> str:
    """The id of a commit's tree."""
    return repo.ask("rev-parse", f"{commit}^{{tree}}")


def entry(repo: Repository, tree: str, path: str) -> Entry | None:
    """The file at `path`, if there is one."""
    row = repo.ask("--literal-pathspecs", "ls-tree", "-z", tree, "--", path).split()
    return Entry(row[0], row[2]) if row[1:2] == ["blob"] else None


def store(repo: Repository, content: bytes, path: str | None = None) -> str:
    """The blob of `content`; with a `path`, after the line ends and filters that git has for it."""
    return repo.ask(
        "hash-object", "-w", "--stdin", f"--path={path}" if path else "--no-filters", stdin=content
    )


@contextmanager
def index_of(repo: Repository, tree: str) -> Iterator[dict[str, str]]:
    """The environment in which git has a temporary index that holds `tree`."""
    with scratch_folder() as scratch:
        settings = {"core.splitIndex": "false", "core.sparseCheckout": "false", "core.fsmonitor": "false"}
        words = " ".join(f"'{key}={value}'" for key, value in settings.items())
        env = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_CONFIG_PARAMETERS": words}
        repo.run("read-tree", tree, env=env)
        yield env


def changed(repo: Repository, tree: str, files: Mapping[str, Entry | None]) -> str:
    """`tree` with other files; `None` removes one."""
    gone = Entry("0", "0" * len(tree))
    rows = "".join(f"{' '.join(each or gone)}\t{path}\0" for path, each in files.items())
    with index_of(repo, tree) as env:
        repo.run("update-index", "-z", "--index-info", stdin=encode(rows), env=env)
        return repo.ask("write-tree", env=env)


def three_way(repo: Repository, base: str, ours: str, theirs: str) -> str:
    """The tree `ours` with what `theirs` changed in `base`. Raises `ConflictError`."""
    if base == ours:
        return theirs
    # Before version 2.40, merge-tree takes its base only from history.
    root = repo.ask("commit-tree", base, env=_NOBODY)
    sides = [repo.ask("commit-tree", "-p", root, each, env=_NOBODY) for each in (ours, theirs)]
    try:
        return repo.listed("merge-tree", "--write-tree", "--name-only", "--no-messages", *sides)[0]
    except GitError as error:
        if error.code == _BAD_USAGE:
            raise InputError("This needs a three-way merge, and so git 2.38 or newer. Upgrade git.") from None
        if error.code != 1 or not error.output:
            raise
        raise ConflictError([path for path in error.output.split("\0")[1:] if path]) from None

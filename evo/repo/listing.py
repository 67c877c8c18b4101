"""Which files of a folder make up the repository: those that git shows, bar environments and caches."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from evo.core.errors import MachineryError
from evo.repo.git import git, paths
from evo.repo.patterns import any_of
from evo.repo.scratch import scratch_folder

Status = Literal["tracked", "untracked", "ignored"]

_NEVER = (
    *(".git", ".venv", "/venv", ".tox/", ".nox/", "node_modules", "__pycache__/", ".*_cache/"),
    *(".hypothesis/", "mlflow.db*", "/mlartifacts/", "/mlruns/", ".DS_Store", "evo.yaml"),
)
"""Treated as ignored, whatever git says. evo.yaml sets the judge, so it is no part of the task."""
_MARKS = ("/pyvenv.cfg", "/conda-meta/history", "/CACHEDIR.TAG")
"""The same goes for a folder that holds one of these: an environment by any name, or cargo's target."""
_LITTER = any_of(*_NEVER)


def is_litter(path: str) -> bool:
    """Whether `path` belongs to an environment, a cache or MLflow's store, by its name."""
    return _LITTER(path)


def listing(repo: Path) -> Iterator[tuple[str, Status]]:
    """The files and links in `repo` and its submodules. A wholly ignored folder comes as one entry."""
    tagged, ignored = _ask_git(repo)
    shown: dict[str, Status] = {each[2:]: "untracked" if each[0] == "?" else "tracked" for each in tagged}
    marked = tuple(
        f"{path.removesuffix(mark)}/" for path in (*shown, *ignored) for mark in _MARKS if path.endswith(mark)
    )
    # Git also lists a folder that merely holds nothing but ignored files. New files may go there.
    holders = {f"{path.rstrip('/').rpartition('/')[0]}/" for path in ignored}
    outermost = (path for path in ignored if path not in holders and not path.startswith(marked))
    yield from ((path.rstrip("/"), "ignored") for path in (*marked, *outermost))
    # A tracked file's folder may since have been replaced by a link.
    folders = {path.rpartition("/")[0] for path in shown}
    linked = tuple(f"{folder}/" for folder in folders if (repo / folder).resolve() != repo / folder)
    for path, status in shown.items():
        source = f"{repo}/{path}"
        if path.startswith(marked) or path.startswith(linked):
            continue
        if is_litter(path):
            yield path, "ignored"
        elif os.path.isfile(source) or os.path.islink(source):  # noqa: PTH113, PTH114
            yield path, status
        elif Path(source, ".git").exists():
            yield from ((f"{path.rstrip('/')}/{inner}", state) for inner, state in listing(Path(source)))


def _ask_git(repo: Path) -> tuple[list[str], list[str]]:
    """The paths that are not ignored, each after a tag and a space; and those that are."""

    def ask(*where: str, more: tuple[str, ...] = ()) -> tuple[list[str], list[str]]:
        # With `_NEVER` as options, git does not walk through a venv only for us to drop it.
        rules = ("--exclude-standard", *more, *(f"--exclude={pattern}" for pattern in _NEVER))
        command = (*where, "ls-files", "--others", *rules)
        return paths(repo, *command, "--cached", "-t"), paths(repo, *command, "--ignored", "--directory")

    with suppress(MachineryError):
        if (found := ask())[0]:
            return found
    # No repository, one that git refuses as another user's, or a folder that the one around it ignores.
    private = repo / ".git/info/exclude"
    with scratch_folder() as empty:
        git(empty, "init", "--bare", "--quiet", "--template=")
        more = (f"--exclude-from={private}",) if private.is_file() else ()
        return ask(f"--git-dir={empty}", "--work-tree=.", more=more)

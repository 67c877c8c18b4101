"""A task whose code is a git tree, and whose venv and built files are the user's."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from evo.branches import trees
from evo.branches.repository import Repository
from evo.core.candidate import encode
from evo.core.errors import InputError, MachineryError
from evo.core.task import Task
from evo.repo import Snapshot, scratch_folder
from evo.repo.git import git
from evo.sandbox import discard

_SUBMODULE = "160000"
_NOT_SETTINGS = ("name", "repo", "folder", "goal", "hidden")


def copy_task(repo: Repository, task: Task, tree: str, folder: Path) -> Path:
    """Make `folder` a task folder that is like `task`, with the code of `tree`, and return it."""
    root = folder / "repo"
    try:
        discard(root)
        discard(folder / "hidden")
        folder.mkdir(parents=True, exist_ok=True)
        _check_out(repo, tree, task.repo, root)
        _lend(repo, tree, task.repo, root)
        for path, text in task.hidden.items():
            (folder / "hidden" / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / "hidden" / path).write_bytes(encode(text))
        settings = {key: value for key, value in vars(task).items() if key not in _NOT_SETTINGS}
        # With `copy_of`, an editable install of the user's tree leads to the copy.
        settings["copy_of"] = str(task.repo)
        if task.python and not task.setup and (task.repo / task.python).is_file():
            settings["python"] = str(task.repo / task.python)
        (folder / "task.yaml").write_text(json.dumps(settings, ensure_ascii=False), "utf-8")
    except OSError as error:
        raise MachineryError(f"Cannot copy the branch's code to {folder}: {error}") from error
    return folder


def _check_out(repo: Repository, tree: str, code: Path, root: Path) -> None:
    with scratch_folder() as scratch, trees.index_of(repo, tree) as env:
        # From inside `code`, git writes only what lies beneath it.
        Repository(code).run("checkout-index", "--all", f"--prefix={scratch}/tree/", env=env)
        if not (written := scratch / "tree" / code.relative_to(repo.top)).is_dir():
            raise InputError(f"No file of {code} is committed. Commit the code.")
        shutil.move(written, root)
    # Or a snapshot would miss the files that are committed although .gitignore names them.
    git(root, "init", "--quiet", "--template=")
    git(root, "add", "--all", "--force", "--intent-to-add")


def _lend(repo: Repository, tree: str, code: Path, root: Path) -> None:
    """Add what the tests need and no commit holds: submodules, built files and installed packages."""
    rows = (row.split("\t", 1) for row in Repository(code).listed("ls-tree", "-r", tree))
    submodules = tuple(f"{path}/" for about, path in rows if about.startswith(_SUBMODULE))
    with scratch_folder() as scratch:
        theirs = Snapshot(code, scratch / "snapshot")
        built = [path for path in theirs.opaque if _is_file(theirs.root / path)]
        for path in (*built, *(path for path in theirs if path.startswith(submodules))):
            if not (root / path).exists():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(theirs.root / path, root / path)
    installed = [name for name in _installed(root) if (code / name).is_dir() and not (root / name).exists()]
    for name in installed:
        (root / name).symlink_to(code / name)
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_bytes(encode("".join(f"/{path}\n" for path in (*built, *installed))))


def _is_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _installed(root: Path) -> Iterator[str]:
    yield from (".venv", "venv", "env")
    yield from (str(file.relative_to(root).with_name("node_modules")) for file in root.rglob("package.json"))

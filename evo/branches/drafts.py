"""PLAN.md: its two parts, and the places in which a person may have edited it."""

import re
from contextlib import suppress
from pathlib import Path

from evo.branches import trees
from evo.branches.branch import PLAN, Branch, message
from evo.branches.repository import Repository
from evo.core.errors import InputError
from evo.experiment.files import write_whole

MAX_BYTES = 200_000
_PARTS = re.compile(r"\s*#+\s*Wish\s*\n(.*?)^#+\s*Plan\s*$(.*)", re.IGNORECASE | re.DOTALL | re.MULTILINE)


def compose(wish: str, plan: str) -> str:
    """The text of PLAN.md."""
    return f"# Wish\n\n{wish.strip()}\n\n# Plan\n\n{plan.strip()}\n"


def parts(text: str) -> tuple[str, str]:
    """The wish and the plan. Without the two headings, all of it is the plan."""
    found = _PARTS.match(text)
    return (found[1].strip(), found[2].strip()) if found else ("", text.strip())


def commit_plan(repo: Repository, parent: str, text: str, description: str) -> str:
    """A commit that makes `text` the plan."""
    file = trees.Entry(trees.PLAIN, trees.store(repo, text.encode(errors="replace")))
    return repo.commit(trees.changed(repo, trees.tree_of(repo, parent), {PLAN: file}), parent, description)


def committed(branch: Branch, commit: str) -> str:
    """The plan in one of the branch's commits."""
    if not (file := trees.entry(branch.repo, commit, PLAN)):
        return ""
    return _text(branch.repo.run("cat-file", "blob", file.blob), f"{PLAN} on {branch.name}")


def draft(branch: Branch) -> Path:
    """The copy of the plan that a person can edit without checking the branch out."""
    if not (path := branch.desk / PLAN).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, committed(branch, branch.tip).encode())
    return path


def edited(branch: Branch) -> str | None:
    """The plan, if it has changed since evo last committed it: in the draft, or on the branch."""
    if not (last := branch.last("plan")):
        return None
    checkout, path = branch.repo.checkout_of(branch.name), branch.desk / PLAN
    on_branch = _read(checkout.top / PLAN) if checkout else None
    versions = {_read(path), committed(branch, branch.tip) if on_branch is None else on_branch}
    edits = versions - {None, committed(branch, last.id)}
    if len(edits) > 1:
        raise InputError(
            f"{PLAN} was edited both on {branch.name} and in {path}. Make them agree, or delete the latter."
        )
    return next(iter(edits), None)


def saved(branch: Branch) -> Branch:
    """The branch, with any edit of its plan committed."""
    if (text := edited(branch)) is None:
        return branch
    commit = commit_plan(branch.repo, branch.tip, text, message("Edit the plan", "plan"))
    # The draft goes first: after a crash in between, the two agree.
    write_whole(draft(branch), text.encode())
    if (checkout := branch.repo.checkout_of(branch.name)) and _read(checkout.top / PLAN) == text:
        # Git moves on only once its index and its file are as the commit has them.
        write_whole(checkout.top / PLAN, text.encode())
        checkout.run("add", "--force", PLAN)
    return branch.moved(commit)


def _read(path: Path) -> str | None:
    if path.is_symlink():  # What it leads to would be committed, and sent to a model.
        raise InputError(f"{path} is a link. Put the plan's text in its place.")
    with suppress(FileNotFoundError):
        try:
            with path.open("rb") as file:
                return _text(file.read(MAX_BYTES + 1), str(path))
        except (PermissionError, IsADirectoryError) as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return None


def _text(content: bytes, name: str) -> str:
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_BYTES:,} bytes. Shorten it.")
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := content.decode("utf-8-sig")):
            return re.sub(r"\r\n?", "\n", text).rstrip() + "\n"
    raise InputError(f"{name} is not UTF-8. Save it with that encoding.")

"""Committing a run's patch, and nothing else, on a branch."""

import re
import textwrap
from contextlib import suppress
from pathlib import Path

from evo.branches import trees
from evo.branches.branch import DETACHED, PLAN, Branch, branches, message, new_name, reference, subject
from evo.branches.patching import patched
from evo.branches.repository import GitError, Repository
from evo.branches.runs import StoredRun
from evo.branches.trees import ConflictError
from evo.core.errors import EvoError, InputError
from evo.core.task import DEFAULT_GOAL
from evo.journal.ratchet import Kept, leading_to
from evo.repo import apply_command

TESTS = "tests.patch"


def apply(run: StoredRun, *, name: str | None = None, tests: bool = False) -> Branch:
    """The branch that holds the run's chosen patch: the one that it already has, or a new one from HEAD."""
    repo = Repository.around(run.task.repo)
    for branch in branches(repo):
        last = branch.last("patch")
        named = name is None or branch.name in (name, f"evo/{name}")
        if named and last and last.is_of(run):
            return update(branch, run, tests=tests)
    head = repo.head
    name = new_name(repo, name, _words(run))
    commit = commit_patch(repo, run, head, head, base=repo.current or DETACHED)
    return Branch.begin(repo, name, with_tests(repo, run, commit) if tests else commit)


def update(branch: Branch, run: StoredRun, *, tests: bool, anew: bool = False) -> Branch:
    """Put the run's chosen patch on `branch`, in place of an earlier one. No commit is rewritten.

    Unless it is to be committed `anew`, a patch that is there already is left as it is.
    """
    repo, commit, last = branch.repo, branch.tip, branch.last("patch")
    if anew or not (last and last.is_of(run) and last.trailers.get("Candidate") == run.chosen.id):
        commit = commit_patch(repo, run, start_of(branch), commit, branch)
        tests = tests or branch.has_tests
    elif branch.has_tests:
        tests = False
    try:
        return branch.moved(with_tests(repo, run, commit) if tests else commit)
    except GitError as error:
        raise EvoError(
            f"Cannot move {branch.name}. Put this right and type the same again: {error}"
        ) from None


def commit_patch(
    repo: Repository, run: StoredRun, start: str, parent: str, branch: Branch | None = None, **trailers: str
) -> str:
    """The last of the commits, on `parent`, that make the tree `start` with the run's chosen patch.

    That is one commit, or one for each gain of a ratchet that `branch` lacks. The first has any `base`.
    """

    def commit(tree: str, text: str) -> str:
        trailers.pop("base", None)
        return repo.commit(branch.with_plan_of(parent, tree) if branch else tree, parent, text)

    whole = _fitted(repo, run, start, run.patch_of(run.chosen))
    if not (gains := leading_to(run.chosen.id, run.records(Kept))):
        return commit(whole, _message(repo, run, _account(run), **trailers))
    last, ids = branch and branch.last("patch"), [each.candidate for each in gains]
    done = last.trailers.get("Candidate") if last and last.is_of(run) else None
    for gain in gains[ids.index(done) + 1 if done in ids else 0 : -1]:
        with suppress(ConflictError):  # It touches unsaved work, which a later gain leaves alone again.
            patch = run.folder / f"gains/{gain.candidate}.patch"
            tree = patched(repo, trees.tree_of(repo, start), patch, run.task.repo)
            facts = {"candidate": gain.candidate, "solved": "no", "goal": title(run)}
            parent = commit(tree, _message(repo, run, gain.message, **facts, **trailers))
    text = f"{gains[-1].message}\n\n{_credit(run)}"
    return commit(whole, _message(repo, run, text, goal=title(run), **trailers))


def start_of(branch: Branch) -> str:
    """The tree to which a patch for `branch` applies: that of a person's last change to its code."""
    for commit in branch.commits:
        if "Step" not in commit.trailers:
            paths = branch.repo.listed("diff-tree", "-r", "--name-only", f"{commit.id}^", commit.id)
            if set(paths) - {PLAN}:
                return branch.with_plan_of(branch.fork, commit.id)
    return trees.tree_of(branch.repo, branch.fork)


def title(run: StoredRun) -> str:
    """What the patch is for, in a line."""
    return subject(run.task.goal) or subject(DEFAULT_GOAL)


def _words(run: StoredRun) -> str:
    first = re.match(r"diff --git \S*?([^/\s.]*)[^/\s]* ", run.result.patch)
    return f"fix {first[1]}" if first and run.task.goal == DEFAULT_GOAL else title(run)


def _account(run: StoredRun) -> str:
    goal = run.task.goal.strip()
    return "\n\n".join([title(run), *([] if goal.removesuffix(".") == title(run) else [goal]), _credit(run)])


def _credit(run: StoredRun) -> str:
    authors = ", ".join(run.chosen.authors) or run.result.models
    return textwrap.fill(f"Written by {authors}, in a search by evo. {run.verdict}", 72)


def _message(repo: Repository, run: StoredRun, text: str, **more: str) -> str:
    facts = {"run": reference(repo, run), "candidate": run.chosen.id}
    facts |= {} if run.result.solved else {"solved": "no"}
    return message(text, "patch", **facts | more)


def with_tests(repo: Repository, run: StoredRun, parent: str) -> str:
    """`parent`, with a commit of the run's model-written tests on top if it has any."""
    if not run.result.written_tests:
        return parent
    tree = _fitted(repo, run, parent, run.folder / TESTS)
    return repo.commit(tree, parent, message("Add the model-written tests of the wish", "tests"))


def _fitted(repo: Repository, run: StoredRun, start: str, patch: Path) -> str:
    """The tree of `start` with `patch`."""
    tree = trees.tree_of(repo, start)
    in_place = f"To put it into your files as they are:\n  {apply_command(run.task.repo, patch)}"
    try:
        result = patched(repo, tree, patch, run.task.repo)
    except ConflictError as conflict:
        if unsaved := sorted(set(conflict.paths) & set(repo.unsaved())):
            raise EvoError(
                f"The patch builds on your unsaved work in {', '.join(unsaved)}, so it cannot stand alone. "
                f"Nothing was changed. Commit that work, and type this again. {in_place}"
            ) from None
        raise EvoError(
            f"The patch does not fit the commit: {', '.join(conflict.paths)} is not as the run saw it. "
            f"Nothing was changed, and the patch stays in {patch}. Do the run again on the present code."
        ) from None
    if result == tree:
        raise InputError(
            f"The patch is committed already, or only undoes unsaved work, so there is no branch. {in_place}"
        )
    return result

"""The two ends of a branch: squashed onto its base, or dropped."""

import logging
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from evo.branches import drafts, trees, unsaved
from evo.branches.applying import TESTS
from evo.branches.branch import Branch, message
from evo.branches.checking import Tester, some
from evo.branches.patching import patched
from evo.branches.planning import config_of
from evo.branches.repository import GitError, Repository
from evo.branches.runs import user_task
from evo.branches.trees import ConflictError
from evo.core.errors import EvoError, InputError
from evo.evaluation import Criteria
from evo.sandbox import discard

log = logging.getLogger(__name__)

DROPPED = "refs/evo/dropped"

Check = Callable[[Branch, tuple[str, str], str | None, str | None], Sequence[str]]
"""What fails: from a branch, the trees of its base and of the merge, `--test` and `--sandbox`."""


def base_of(branch: Branch, into: str | None) -> tuple[str, str]:
    """The name and the tip of the branch that `branch` is meant for."""
    if not (name := into or branch.base):
        raise InputError(f"{branch.name} was made on a detached HEAD. Name its base with --into BRANCH.")
    if name == branch.name or not (tip := branch.repo.tip(name)):
        raise InputError(f"There is no other branch {name}. Name the base with --into BRANCH.")
    return name, tip


def merge(
    branch: Branch,
    *,
    into: str | None = None,
    test: str | None = None,
    sandbox: str | None = None,
    check_with: Check | None = None,
) -> str:
    """Squash `branch` onto its base if the tests pass on the result, drop it, and return the base's name."""
    repo, (base, old) = branch.repo, base_of(branch, into)
    if not (patch := branch.last("patch")):
        raise InputError(f"{branch.name} has only a plan. Carry it out first: {branch.command('work')}")
    if branch.is_replanned or drafts.edited(branch) is not None:
        log.warning("The plan was edited after the work. The patch is that of the earlier plan.")
    ours, merged = trees.tree_of(repo, old), _merged(branch, base, old)
    if merged == ours:
        log.info("%s has all of %s already.", base, branch.name)
    else:
        if checkout := repo.checkout_of(base):
            unsaved.overlaps(checkout, ours, merged)  # Or it would refuse only once the tests have run.
        if failing := (check_with or _failing)(branch, (ours, merged), test, sandbox):
            hint = " If the patch needs your unsaved work, commit that first." if repo.unsaved() else ""
            raise EvoError(
                f"The merged result does not pass: {some(failing)}. "
                f"Nothing was changed.{hint} Mend {branch.name}, or drop it with evo abort."
            )
        try:
            _advance(repo, base, old, repo.commit(merged, old, f"{branch.summary(patch)}\n"))
        except GitError as error:
            raise EvoError(
                f"The tests pass, but git refuses to move {base}. Nothing is lost. {error}"
            ) from None
    if repo.checkout_of(branch.name) or repo.tip(branch.name) != branch.tip:
        log.info("%s stays, since it is checked out or has moved on.", branch.name)
    else:
        drop(branch)
    return base


def drop(branch: Branch) -> str:
    """Delete `branch`, and return a commit that git keeps and that has all of it, with the plan as edited."""
    repo, commit = branch.repo, branch.tip
    if checkout := repo.checkout_of(branch.name):
        raise InputError(f"{branch.name} is checked out in {checkout.top}. Switch to another branch first.")
    if (text := drafts.edited(branch)) is not None:
        commit = drafts.commit_plan(repo, commit, text, message("Edit the plan", "plan"))
    repo.run("update-ref", f"{DROPPED}/{branch.desk.name}-{commit[:7]}", commit)
    repo.run("branch", "--delete", "--force", "--", branch.name)
    discard(branch.desk)
    with suppress(OSError):  # Another branch has its folder there.
        branch.desk.parent.rmdir()
    return commit


def _merged(branch: Branch, base: str, old: str) -> str:
    """The base with the branch's own changes, and none of the commits that it only started from."""
    repo, fork = branch.repo, branch.repo.ask("rev-parse", branch.fork)
    remedy = f"Check it out, merge {base} into it with git, and type this again."
    if repo.maybe("merge-base", old, fork) == fork:
        fork = repo.ask("merge-base", old, branch.tip)
    else:
        rebase = shlex.join(["git", "rebase", "--onto", base, fork[:12], branch.name])
        remedy = f"{base} lacks the commit that it started from. Move it, and type this again:\n  {rebase}"
    theirs = branch.with_plan_of(fork, branch.tip)
    try:
        return trees.three_way(repo, trees.tree_of(repo, fork), trees.tree_of(repo, old), theirs)
    except ConflictError as conflict:
        raise EvoError(
            f"{branch.name} conflicts with {base} in {some(conflict.paths)}. Nothing was changed. {remedy}"
        ) from None


def _advance(repo: Repository, base: str, old: str, new: str) -> None:
    checkout = repo.checkout_of(base)
    with unsaved.kept(checkout or repo, unsaved.overlaps(checkout, old, new) if checkout else []):
        repo.advance(base, old, new)


def _failing(branch: Branch, pair: tuple[str, str], test: str | None, sandbox: str | None) -> Sequence[str]:
    repo, (ours, merged) = branch.repo, pair
    if run := branch.run_of(branch.last("patch")):
        config, task, written = run.config, run.task, run.result.written_tests or ()
    else:
        log.warning("The patch's run is gone, so only new tests and those that pass without it count.")
        config, written = config_of([]), ()
        task = user_task(config)
    if not task.repo.is_relative_to(repo.top):
        raise InputError(f"The patch was made for {task.repo}. Type this there.")
    if run and written and not branch.has_tests:
        with suppress(ConflictError):  # The user has files of those names, which then run instead.
            merged = patched(repo, merged, run.folder / TESTS, task.repo)
    log.info("Testing the merged result.")
    tester = Tester(repo, replace(task, test=test or task.test), (sandbox or config.get("sandbox")) != "none")
    return tester.failing(ours, merged, run.records(Criteria) if run else [], written)

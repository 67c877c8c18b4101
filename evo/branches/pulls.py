"""Pull requests. This is the one place in evo that pushes."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence

from evo.analysis.result import count
from evo.branches.applying import apply, title
from evo.branches.branch import Branch
from evo.branches.ending import base_of
from evo.branches.repository import GitError, Repository
from evo.branches.runs import StoredRun
from evo.core.candidate import decode, printable
from evo.core.errors import EvoError, InputError
from evo.core.markdown import fenced

_QUOTED = 15_000
"""Characters of each of the three quotations. GitHub takes a body of 65,536."""
_OF_GH = ("upstream", "github", "origin")
"""The remotes in which gh opens a request, in its order."""
_OWNER = re.compile(r"(?:\w+://[^/]+/|[^/]+:)([\w-]+)/[^/]+/?")


def open_pull_request(
    run: StoredRun,
    *,
    name: str | None = None,
    tests: bool = False,
    into: str | None = None,
    remote: str | None = None,
    draft: bool = False,
) -> str:
    """Push the branch of the run's chosen patch, and return what gh says: the pull request's address."""
    if not shutil.which("gh"):
        raise InputError(
            "evo pr needs GitHub's gh. Install it from https://cli.github.com, then: gh auth login"
        )
    branch = apply(run, name=name, tests=tests)
    repo, (base, tip) = branch.repo, base_of(branch, into)
    remotes = repo.ask("remote").split()
    remote = _remote(repo, remotes, base, remote)
    target = next((name for name in _OF_GH if name in remotes), remote)
    # What it started from may have left the base since, as by an amend, or may never have been on it.
    beneath = branch.fork, repo.maybe("merge-base", tip, branch.tip) or branch.fork
    if private := repo.ask(
        "rev-list", *beneath, "--not", f"--remotes={remote}", f"--remotes={target}"
    ).split():
        raise InputError(
            f"{branch.name} would also publish {count(len(private), 'commit')} that {remote} does not have, "
            f"up to {private[0][:12]}. Nothing was pushed. Push {branch.base or base} first; "
            "or drop the branch with evo abort, and type this on a commit that is pushed."
        )
    ref = f"refs/heads/{branch.name}"
    try:
        repo.run("push", "--no-follow-tags", "--recurse-submodules=no", "--", remote, f"{ref}:{ref}")
    except GitError as error:
        raise EvoError(f"Cannot push {branch.name} to {remote}. {error}") from None

    options = [
        f"--head={_head(repo, target, remote, branch.name)}",
        f"--base={base}",
        f"--title={title(run)}",
    ]
    options += ["--draft"] if draft or not run.result.accepted else []
    done = subprocess.run(
        ["gh", "pr", "create", *options, "--body-file=-"],
        cwd=repo.top,
        env=os.environ | {"GH_PROMPT_DISABLED": "1"},
        input=body(run, branch).encode(),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise EvoError(
            f"{branch.name} is pushed, but gh opened no pull request: {decode(done.stderr).strip()}"
        )
    return decode(done.stdout).strip()


def body(run: StoredRun, branch: Branch) -> str:
    """The review summary. What evo did not word is fenced, so it mentions nobody and closes no issue."""
    chosen, result = run.chosen, run.result
    parts = [_quoted(run.task.goal), f"**{run.verdict}**"]
    if result.written_tests:
        where = "are part of this pull request" if branch.has_tests else "are not in this pull request"
        parts += [
            f"No test failed before, so the wish was checked by **model-written tests**, which {where}:",
            _quoted("\n".join(result.written_tests)),
        ]
    rated = (
        "No model rated it."
        if chosen.confidence is None
        else f"Reviewers' confidence: {chosen.confidence:.0%}."
    )
    lines = [f"written by {', '.join(chosen.authors) or result.models}", *run.ratings_of(chosen)]
    parts += [
        "### Review",
        f"Chosen from {count(len(run.finalists), 'finalist')}. {rated}",
        _quoted("\n".join(lines)),
    ]
    return "\n\n".join([*parts, f"Found by evo: {result.cost}"]) + "\n"


def _quoted(text: str) -> str:
    return fenced(printable(text)[:_QUOTED])


def _head(repo: Repository, target: str, remote: str, branch: str) -> str:
    """A branch in a fork goes by its owner's name. gh takes no organisation there, so no other does."""
    owner = _OWNER.fullmatch(repo.maybe("config", f"remote.{remote}.url") or "")
    return f"{owner[1]}:{branch}" if owner and remote != target else branch


def _remote(repo: Repository, remotes: Sequence[str], base: str, given: str | None) -> str:
    """The one to which git itself would push the base."""
    keys = (f"branch.{base}.pushRemote", "remote.pushDefault", f"branch.{base}.remote")
    usual = [
        *(repo.maybe("config", key) for key in keys),
        "origin",
        None if remotes[1:] else "".join(remotes),
    ]
    for name in [given] if given else usual:
        if name and name in remotes:
            return name
    remedy = f"Name one with --remote: {', '.join(remotes)}." if remotes else "Add one with git remote add."
    raise InputError(f"There is no such remote to push to. {remedy}")

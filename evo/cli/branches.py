"""`evo apply`, `pr`, `status`, `merge` and `abort`."""

import json
import shlex
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from evo.branches import applying, ending
from evo.branches.branch import Branch, branches, find
from evo.branches.checking import some
from evo.branches.pulls import open_pull_request
from evo.branches.repository import Repository
from evo.branches.runs import StoredRun
from evo.branches.status import status as status_of
from evo.cli.terminal import console, say, short, show_log, suggest
from evo.specs import merging


def apply(arguments: Namespace) -> int:
    """`evo apply`."""
    run = StoredRun.find(arguments.run)
    branch = applying.apply(run, name=arguments.name, tests=arguments.tests)
    say(f"The patch of {short(run.folder)} is on {branch.name}. Your files are as they were.")
    say(run.verdict, "bold green" if run.result.accepted else "bold yellow")
    if unsaved := branch.repo.unsaved():
        say(f"Your unsaved work is not on the branch, although the patch may need it: {some([*unsaved])}")
    print_next(branch, run, shlex.join(["evo", "apply", short(run.folder)]))
    return 0


def pr(arguments: Namespace) -> int:
    """`evo pr`."""
    options = {key: getattr(arguments, key) for key in ("name", "tests", "into", "remote", "draft")}
    say(open_pull_request(StoredRun.find(arguments.run), **options))
    return 0


def status(arguments: Namespace) -> int:
    """`evo status`."""
    rows = [status_of(each) for each in branches(Repository.around(Path.cwd()))]
    if arguments.json:
        print(json.dumps({"branches": [asdict(row) for row in rows]}, indent=2))
        return 0
    if not rows:
        say('There is no evo branch. Make one with evo apply, or with evo plan "wish".')
    for row in rows:
        say(f"{row.branch}  {row.state}, from {row.base or 'a detached HEAD'}", "bold")
        say(f"  {row.subject}")
        for label, path in (("plan", row.plan), ("run", row.run)):
            if path:
                say(f"  {label}: {short(Path(path))}")
        say(f"  next: {row.next}", "cyan")
    return 0


def merge(arguments: Namespace) -> int:
    """`evo merge`."""
    show_log()
    branch = find(arguments.branch, having="patch")
    check = merging.failing if merging.is_a_night(branch) else None
    base = ending.merge(
        branch, into=arguments.into, test=arguments.test, sandbox=arguments.sandbox, check_with=check
    )
    say(f"{branch.name} is merged into {base}.", "bold green")
    return 0


def abort(arguments: Namespace) -> int:
    """`evo abort`."""
    branch = find(arguments.branch)
    commit = ending.drop(branch)
    say(f"{branch.name} is dropped.")
    suggest("To get it back", shlex.join(["git", "branch", branch.name, commit[:12]]))
    return 0


def print_next(branch: Branch, run: StoredRun, again: str) -> None:
    """What to do with a branch that has its patch. `again` is the command that put it there."""
    console.print()
    there = (
        "" if Path.cwd().is_relative_to(branch.repo.top) else f"cd {shlex.quote(str(branch.repo.top))} && "
    )
    if run.result.written_tests and not branch.has_tests:
        suggest("To commit the model-written tests too", f"{again} --tests")
    suggest("To see it", there + shlex.join(["git", "diff", f"{branch.base or 'HEAD'}...{branch.name}"]))
    if run.result.solved:
        suggest("To merge it, if the tests pass on the result", there + status_of(branch).next)

"""`evo plan` and `evo work`."""

import shlex
from argparse import Namespace

from evo.analysis.result import Result
from evo.branches import drafts, planning
from evo.branches.branch import PLAN, Branch, find
from evo.branches.checking import some
from evo.branches.runs import StoredRun
from evo.cli.branches import print_next
from evo.cli.live import watch
from evo.cli.review import edit
from evo.cli.summary import more_budget, print_patch
from evo.cli.terminal import console, say, short, show_log, suggest
from evo.experiment import origins
from evo.experiment.conduct import conduct
from evo.experiment.settings import Config


def plan(arguments: Namespace) -> int:
    """`evo plan`."""
    show_log()
    with origins.named(arguments.keys):
        branch = planning.plan(arguments.wish, arguments.keys, _conduct, name=arguments.name)
    draft = drafts.draft(branch)
    if arguments.edit:
        edit(draft)
    branch = drafts.saved(branch)
    say(f"\n{drafts.committed(branch, branch.tip)}")
    run = branch.run_of(branch.commits[-1])
    say(f"The plan is on {branch.name}. Your files are as they were.", "bold")
    if run:
        say(run.result.cost)
    _warn_of_unsaved(branch)
    console.print()
    suggest("To change it, edit this file", short(draft))
    suggest("To carry it out", branch.command("work"))
    return 0


def work(arguments: Namespace) -> int:
    """`evo work`."""
    show_log()
    keys = list(arguments.keys)
    named = keys.pop(0) if keys and "=" not in keys[0] and not keys[0].startswith("~") else None
    branch = find(named, having="plan")
    if arguments.edit and branch.last("plan"):
        edit(drafts.draft(branch))
    _warn_of_unsaved(branch)
    with origins.named(keys):
        branch, result = planning.work(branch, keys, _conduct, tests=arguments.tests)
    run, again = StoredRun.at(result.folder), shlex.join(["evo", "work", branch.name, *keys])
    if result.patch:
        console.print()
        print_patch(run.diff_of(run.chosen), short(run.patch_of(run.chosen)))
    say(
        f"\n{run.verdict if result.patch else result.verdict}",
        "bold green" if result.accepted else "bold yellow",
    )
    say(f"{result.cost}\nReport: {short(result.folder / 'report.md')}")
    if result.patch:
        say(f"The patch is on {branch.name}.")
        print_next(branch, run, again)
    if more := more_budget(result, run.config):
        suggest("To search further", f"{again} {more}")
    elif not result.solved:
        suggest("To try again, name other models or a seed, or change the plan", f"{again} --edit")
    return int(run.config["ci"] and not result.accepted)


def _conduct(config: Config) -> Result:
    return conduct(config, watch=watch)[0]


def _warn_of_unsaved(branch: Branch) -> None:
    if unsaved := [path for path in branch.repo.unsaved() if path != PLAN]:
        say(f"evo work sees the branch's code, without your unsaved work: {some(unsaved)}")

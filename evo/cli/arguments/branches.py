"""The arguments of the commands that put a patch on a branch, and finish that branch."""

import argparse
from pathlib import Path

from evo.cli.arguments.shared import Commands


def add(commands: Commands) -> None:
    """Add them, in the order in which they are used."""

    def command(name: str, module: str, purpose: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        parser.set_defaults(do=f"evo.cli.{module}:{name}")
        return parser

    review = command("review", "review", "page through a run's finalists, and pick the winner")
    apply = command("apply", "branches", "put a run's patch on a new branch, and leave your files alone")
    pr = command("pr", "branches", "push a run's branch, and open a GitHub pull request")
    plan = command("plan", "branches_planned", "commit an editable PLAN.md for a wish on a new branch")
    work = command("work", "branches_planned", "carry out a branch's plan, and commit the patch there")
    status = command("status", "branches", "list the evo branches, and what to type next")
    merge = command("merge", "branches", "squash a branch onto its base, if the tests pass on the result")
    abort = command("abort", "branches", "drop a branch")

    for each in (review, apply, pr):
        each.add_argument(
            "run", nargs="?", type=Path, metavar="RUN", help="default: this repository's latest"
        )
    for each in (merge, abort):
        each.add_argument("branch", nargs="?", metavar="BRANCH", help="needed if there are several")
    plan.add_argument("wish", metavar="WISH", help="what you want, in words")
    plan.add_argument("keys", nargs="*", default=[], metavar="KEY=VALUE", help="as for evo run")
    work.add_argument(
        "keys", nargs="*", metavar="[BRANCH] KEY=VALUE", help="on top of those given to evo plan"
    )

    review.add_argument("--pick", type=int, metavar="N", help="pick finalist N, and ask nothing")
    for each in (apply, pr, plan):
        each.add_argument("--name", help="call the branch evo/NAME")
    for each in (apply, pr, work):
        each.add_argument("--tests", action="store_true", help="commit a wish's model-written tests too")
    for each in (plan, work):
        each.add_argument("--edit", action="store_true", help="open the plan in $VISUAL or $EDITOR")
    for each in (merge, pr):
        each.add_argument("--into", metavar="BRANCH", help="default: the branch from which it started")
    pr.add_argument("--remote", help="default: the one to which git pushes the base")
    pr.add_argument("--draft", action="store_true", help="open a draft, as is done for an unsolved patch")
    status.add_argument("--json", action="store_true", help="print JSON")
    merge.add_argument("--test", metavar="COMMAND", help="default: the run's")
    merge.add_argument("--sandbox", choices=["auto", "none"], help="default: the run's")

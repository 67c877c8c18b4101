"""The arguments of `evo tasks`."""

import argparse


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the commands that list, check and make tasks."""
    tasks = commands.add_parser("tasks", help="list, check and make tasks")
    actions = tasks.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("list", help="the bundled challenges").set_defaults(do="evo.cli.tasks:show")

"""The arguments of `evo tasks`."""

import argparse

_SUITE = "a bundled challenge, a tag, a task folder or a folder of them (default: all that are bundled)"


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the commands that list, check and make tasks."""
    tasks = commands.add_parser("tasks", help="list, check and make tasks")
    actions = tasks.add_subparsers(dest="action", metavar="ACTION", required=True)

    show = actions.add_parser("list", help="the names, tags and titles of tasks")
    show.add_argument("suite", nargs="?", default="all", metavar="SUITE", help=_SUITE)
    show.set_defaults(do="evo.cli.tasks:show")

    check = actions.add_parser("check", help="prove that tasks fail as they are, and pass with their fix")
    check.add_argument("suites", nargs="*", default=["all"], metavar="SUITE", help=_SUITE)
    check.set_defaults(do="evo.cli.tasks:check")

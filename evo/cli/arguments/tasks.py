"""The arguments of `evo tasks`."""

import argparse
from pathlib import Path

from evo.cli.arguments.shared import Commands, add_sandbox

_SUITE = "a bundled challenge, a tag, a task folder or a folder of them (default: all that are bundled)"
_SETTINGS = {
    "test": ("COMMAND", "the command that runs the tests"),
    "python": ("PATH", "the interpreter of the tests"),
    "setup": ("COMMAND", "the command that installs what the tests need"),
    "through": ("COMMAND", "the command through which the tests run, such as a container engine's"),
}


def add(commands: Commands) -> None:
    """Add the commands that list, check and make tasks."""
    tasks = commands.add_parser("tasks", help="list, check and make tasks")
    actions = tasks.add_subparsers(dest="action", metavar="ACTION", required=True)

    show = actions.add_parser("list", help="the names, tags and titles of tasks")
    show.add_argument("suite", nargs="?", default="all", metavar="SUITE", help=_SUITE)
    show.set_defaults(do="evo.cli.tasks:show")

    check = actions.add_parser("check", help="prove that tasks fail as they are, and pass with their fix")
    check.add_argument("suites", nargs="*", default=["all"], metavar="SUITE", help=_SUITE)
    add_sandbox(check)
    check.set_defaults(do="evo.cli.tasks:check")

    new = actions.add_parser("new", help="write a small task to start from")
    new.add_argument("folder", type=Path, metavar="DIR", help="a new folder")
    new.set_defaults(do="evo.cli.tasks:new")

    inject = actions.add_parser("inject", help="make tasks by putting faults into a tested repository")
    _add_repository(inject, "inject")
    inject.add_argument("--faults", type=_positive, default=1, metavar="K", help="in each task (default: 1)")
    inject.add_argument("--seed", type=int, default=0, metavar="S", help="picks the faults (default: 0)")

    mine = actions.add_parser("mine", help="make tasks from the fixing commits of a git history")
    _add_repository(mine, "mine")
    mine.add_argument("--since", metavar="WHEN", help="a day, such as 2024-01-31, or a commit or a tag")
    mine.add_argument(
        "--max-lines", type=_positive, default=200, metavar="N", help="of code in a fix (default: 200)"
    )

    _add_imports(actions.add_parser("import", help="make tasks from SWE-bench or QuixBugs"))


def _add_imports(parser: argparse.ArgumentParser) -> None:
    benchmarks = parser.add_subparsers(dest="benchmark", metavar="BENCHMARK", required=True)
    swe = benchmarks.add_parser(
        "swe-bench",
        help="instances in a file of JSON Lines",
        epilog="In a COMMAND or a PATH, {instance_id}, {name}, {version} and {image} are filled in; "
        "in --test, {files} too.",
    )
    swe.add_argument("file", type=Path, metavar="FILE", help="one instance on each line")
    swe.add_argument(
        "--repo", type=Path, action="append", required=True, metavar="CLONE",
        help="a clone, or a folder of clones; may be given again",
    )  # fmt: skip
    swe.add_argument(
        "--show-tests", action="store_true", help="let the search see the test patch, as SWE-bench does not"
    )
    _add_maker(swe, "swe_bench", *_SETTINGS)

    quixbugs = benchmarks.add_parser("quixbugs", help="the 40 Python programs")
    quixbugs.add_argument("folder", type=Path, metavar="FOLDER", help="a checkout of QuixBugs")
    _add_maker(quixbugs, "quixbugs", "python", "setup", "through")
    for each in (swe, quixbugs):
        each.add_argument("--only", default="*", metavar="GLOB", help="the names to import (default: all)")


def _add_repository(parser: argparse.ArgumentParser, action: str) -> None:
    parser.add_argument("repo", type=Path, metavar="REPO", help="it is only read")
    parser.add_argument(
        "-n", dest="count", type=_positive, default=10, metavar="N", help="tasks (default: 10)"
    )
    _add_maker(parser, action, *_SETTINGS)


def _add_maker(parser: argparse.ArgumentParser, action: str, *settings: str) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the tasks")
    for key in settings:
        parser.add_argument(f"--{key}", metavar=_SETTINGS[key][0], help=_SETTINGS[key][1])
    add_sandbox(parser)
    parser.set_defaults(do=f"evo.cli.tasks:{action}", settings=settings)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)

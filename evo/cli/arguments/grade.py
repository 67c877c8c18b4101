"""The arguments of `evo grade`."""

import argparse
from pathlib import Path


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the command that grades stored patches again."""
    grade = commands.add_parser("grade", help="grade the patches of finished runs against the present tests")
    grade.add_argument("path", type=Path, metavar="PATH", help="a run's folder, or a folder of runs")
    grade.add_argument("--task", help="where the task is now; for several, the folder that holds them")
    grade.add_argument(
        "--sandbox", choices=["auto", "none"], default="auto", help="none: run the tests with your own rights"
    )
    grade.set_defaults(do="evo.cli.grade:grade")

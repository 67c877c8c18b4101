"""The arguments of `evo grade`."""

from pathlib import Path

from evo.cli.arguments.shared import Commands, add_sandbox


def add(commands: Commands) -> None:
    """Add the command that grades stored patches again."""
    grade = commands.add_parser("grade", help="grade the patches of finished runs against the present tests")
    grade.add_argument("path", type=Path, metavar="PATH", help="a run's folder, or a folder of runs")
    grade.add_argument("--task", help="where the task is now; for several, the folder that holds them")
    add_sandbox(grade)
    grade.set_defaults(do="evo.cli.grade:grade")

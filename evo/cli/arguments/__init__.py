"""The command line. Each command names its function in `do`, so that `--help` loads nothing heavy."""

import argparse

from evo.cli.arguments import ask, branches, grade, project, reports, runs, serve, specs, tasks, team


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata

        print(f"evo {metadata.version('evo-search')}")
        parser.exit()


def make_parser() -> argparse.ArgumentParser:
    """The parser of the whole command line."""
    parser = argparse.ArgumentParser(prog="evo", description="Evolutionary search over code patches.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    project.add(commands)
    runs.add(commands)
    ask.add(commands)
    branches.add(commands)
    specs.add(commands)
    reports.add(commands)
    grade.add(commands)
    tasks.add(commands)
    team.add(commands)
    serve.add(commands)
    return parser

"""The command line. Each command names its function in `do`, so that `--help` loads nothing heavy."""

import argparse

from evo.cli.arguments import ask, branches, grade, project, reports, runs, serve, specs, tasks, team

GROUPS = {
    "experiments": ("run", "resume", "report", "compare", "ui", "tasks"),
    "your own repository": (
        *("init", "doctor", "review", "apply", "plan", "work", "status", "merge", "abort", "pr"),
        *("spec", "auto", "team"),
    ),
    "more": ("history", "stats", "grade", "conform", "ask"),
    "for other programs": ("mcp", "acp", "grpc"),
}
"""The commands under their headings, as `evo --help` lists them."""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata

        print(f"evo {metadata.version('evo-search')}")
        parser.exit()


def make_parser() -> argparse.ArgumentParser:
    """The parser of the whole command line."""
    parser = argparse.ArgumentParser(
        prog="evo",
        usage="evo COMMAND [ARGUMENT ...]",
        description="Evolutionary search over code patches.",
        epilog="Begin with `evo run`. `evo COMMAND --help` explains each command.",
        add_help=False,
    )
    commands = parser.add_subparsers(
        prog="evo", dest="command", metavar="COMMAND", required=True, help=argparse.SUPPRESS
    )
    for module in (ask, branches, grade, project, reports, runs, serve, specs, tasks, team):
        module.add(commands)
    # argparse has no public way to list commands under more than one heading.
    lines = {line.dest: line for line in commands._get_subactions()}
    for heading, names in GROUPS.items():
        parser.add_argument_group(heading)._group_actions.extend(lines[name] for name in names)
    options = parser.add_argument_group("options")
    options.add_argument("-h", "--help", action="help", help="print this list")
    options.add_argument("--version", action=_Version, nargs=0, help="print the version")
    return parser

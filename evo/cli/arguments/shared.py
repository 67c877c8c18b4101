"""The arguments that several commands take."""

import argparse
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_config_dir(parser: argparse.ArgumentParser) -> None:
    """Hydra's option, for a command that composes a config."""
    parser.add_argument("-cd", "--config-dir", metavar="DIR", help="a folder of your own config files")


def add_sandbox(parser: argparse.ArgumentParser) -> None:
    """For a command that runs tests, and takes no keys."""
    parser.add_argument(
        "--sandbox", choices=["auto", "none"], default="auto", help="none: run the tests with your own rights"
    )

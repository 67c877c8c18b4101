"""`evo conform`."""

import logging
from argparse import Namespace

from evo import conformance
from evo.cli.terminal import say


def conform(arguments: Namespace) -> int:
    """Print a line for each check. The exit status is 1 if any fails."""
    logging.disable(logging.WARNING)  # The checks feed it junk on purpose.
    failed = False
    for verdict in conformance.check(*arguments.keys, config_dir=arguments.config_dir):
        failed = failed or bool(verdict.problem)
        line = (
            f"FAILED  {verdict.check}: {verdict.problem}" if verdict.problem else f"ok      {verdict.check}"
        )
        say(line, "red" if verdict.problem else None)
    return int(failed)

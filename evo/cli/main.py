"""Exit statuses and error messages. Nothing heavy loads until a command needs it."""

import atexit
import gc
import io
import pkgutil
import signal
import sys
from collections.abc import Sequence

from evo.cli.arguments import make_parser
from evo.core.errors import EvoError


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = make_parser()
    # Keys may stand on both sides of an option, which argparse leaves over.
    arguments, rest = parser.parse_known_args(argv)
    if rest and ("keys" not in arguments or any(each.startswith("-") for each in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.keys = [*getattr(arguments, "keys", ()), *rest]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Or the interpreter takes apart all that the libraries hold, before it leaves.
    atexit.register(gc.freeze)
    try:
        from evo.experiment.tuning import tuned

        with tuned():
            status: int = pkgutil.resolve_name(arguments.do)(arguments)
    except EvoError as error:
        _complain(str(error))
        return error.status
    except KeyboardInterrupt as interrupt:
        _complain(f"Interrupted. {interrupt}".strip())
        return 1
    return status


def _complain(message: str) -> None:
    """The message may quote a provider or a test."""
    from evo.cli.terminal import harmless

    print(harmless(f"evo: {message}"), file=sys.stderr)

"""Arguments, exit statuses and error messages. Nothing heavy loads until a command needs it."""

import argparse
import atexit
import gc
import io
import signal
import sys
from collections.abc import Sequence

from evo.core.errors import EvoError

_RUN_EXAMPLES = """\
examples:
  evo run                                      the default task, with the offline engine (not an LLM)
  evo run task=. models=anthropic              your repository, with a paid model and a cap of $2
  evo run task=. test="pytest -q tests/unit" goal="Dates before 1970 parse" models=ollama
  evo run models=endpoint models.api_base=http://localhost:8000/v1 models.fast.name=NAME
  evo run -m seed=0,1,2 router=bandit,fixed    a sweep
  evo run --cfg job                            every key, with its value

main keys:
  task      a bundled challenge (`evo tasks list`), a task folder or a plain repository
  models    offline, openai, anthropic, gemini, ollama, local or endpoint
  budget.candidates, budget.usd, budget.tokens, budget.minutes    hard limits; null lifts one
  goal, test, start, strategy, seed, workers, window, router, review, out"""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata

        print(f"evo {metadata.version('evo-search')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="evo", description="Evolutionary search over code patches.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    run = commands.add_parser(
        "run",
        help="evolve a patch for a task",
        description="Evolve a patch for a task.",
        epilog=_RUN_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    run.add_argument("keys", nargs="*", metavar="KEY=VALUE")
    run.add_argument("-m", "--multirun", action="store_true", help="one run for each combination of values")
    run.add_argument("-c", "--cfg", choices=["job", "hydra", "all"], help="print the config, and run nothing")
    run.add_argument("--resolve", action="store_true", help="with --cfg, fill in the interpolations")
    run.add_argument("-cd", "--config-dir", metavar="DIR", help="a folder of your own config files")
    run.add_argument("-cn", "--config-name", metavar="NAME", default="config", help="your own primary config")

    resume = commands.add_parser("resume", help="continue a stopped run, or raise its budget")
    resume.add_argument("run", metavar="RUN", help="the run's folder")
    resume.add_argument("keys", nargs="*", default=[], metavar="budget.KEY=VALUE")

    tasks = commands.add_parser("tasks", help="list the bundled challenges")
    tasks.add_argument("action", choices=["list"])
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = _parser()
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
            from evo.cli import commands

            status: int = getattr(commands, arguments.command)(arguments)
    except EvoError as error:
        print(f"evo: {error}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt as interrupt:
        print(f"evo: Interrupted. {interrupt}".strip(), file=sys.stderr)
        return 1
    return status

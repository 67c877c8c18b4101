"""`evo run` and `evo resume`. Each returns its exit status."""

import logging
from argparse import Namespace
from pathlib import Path

from evo.cli.live import watch
from evo.cli.summary import print_summary
from evo.cli.terminal import console, harmless, show_log
from evo.core.errors import EvoError
from evo.experiment.composer import Composer
from evo.experiment.conduct import conduct
from evo.experiment.overrides import from_command_line
from evo.experiment.resume import config_to_resume
from evo.experiment.settings import Config

log = logging.getLogger(__name__)


def run(arguments: Namespace) -> int:
    """`evo run`."""
    show_log()
    overrides = [from_command_line(each, sweep=arguments.multirun) for each in arguments.keys]
    composer = Composer(overrides, arguments.config_dir, arguments.config_name)
    if arguments.cfg:
        composer.show(arguments.cfg, resolve=arguments.resolve)
        return 0
    if not arguments.multirun and (config := composer.single()):
        return _one_run(config)
    return max(composer.sweep(_job_of_a_sweep))


def resume(arguments: Namespace) -> int:
    """`evo resume`."""
    show_log()
    return _one_run(config_to_resume(Path(arguments.run), arguments.keys))


def _one_run(config: Config, *, sweep: bool = False) -> int:
    result, plan = conduct(config, sweep=sweep, watch=watch)
    print_summary(result, plan, brief=sweep)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if result.error:
        raise EvoError(result.error)
    return int(plan.settings.ci and not result.accepted)


def _job_of_a_sweep(config: Config, overrides: str) -> int:
    """A job that fails stops no other."""
    show_log()
    console.print(harmless(f"# {overrides}"), style="bold cyan")
    try:
        return _one_run(config, sweep=True)
    except EvoError as error:
        log.error("evo: %s: %s", overrides, error)
        return error.status

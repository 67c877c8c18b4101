"""`evo run` and `evo resume`. Each returns its exit status."""

from argparse import Namespace
from pathlib import Path

from evo.cli.live import watch
from evo.cli.summary import print_summary
from evo.cli.terminal import show_log
from evo.core.errors import EvoError
from evo.experiment import origins
from evo.experiment.composer import Composer
from evo.experiment.conduct import conduct
from evo.experiment.overrides import from_command_line
from evo.experiment.resume import config_to_resume
from evo.experiment.settings import Config


def run(arguments: Namespace) -> int:
    """`evo run`."""
    show_log()
    with origins.named(arguments.keys):
        return _run(arguments)


def _run(arguments: Namespace) -> int:
    many = arguments.multirun or any(each.startswith("experiment=") for each in arguments.keys)
    overrides = [from_command_line(each, sweep=many) for each in arguments.keys]
    overrides += ["sweep.dry_run=true"] if arguments.dry_run else []
    composer = Composer(overrides, arguments.config_dir, arguments.config_name)
    if arguments.cfg:
        composer.show(arguments.cfg, resolve=arguments.resolve)
        return 0
    if not arguments.multirun and (config := composer.single()):
        return _one_run(config)
    from evo.cli.sweeps import run_sweep  # joblib loads numpy.

    return run_sweep(composer)


def resume(arguments: Namespace) -> int:
    """`evo resume`."""
    show_log()
    return _one_run(config_to_resume(Path(arguments.run), arguments.keys))


def _one_run(config: Config) -> int:
    result, plan = conduct(config, watch=watch)
    print_summary(result, plan)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if result.error:
        raise EvoError(result.error)
    if plan.settings.ci and (objection := result.objection(plan.settings.least_confidence)):
        raise EvoError(objection)
    return 0

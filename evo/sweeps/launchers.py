"""Doing jobs elsewhere, through one of Hydra's launchers, such as Ray's or submitit's."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.core.utils import JobStatus
from hydra.types import HydraContext
from omegaconf import DictConfig

from evo.experiment.composer import Composer, run_config
from evo.experiment.overrides import from_python
from evo.sweeps.jobs import Outcome, Planned, do_job
from evo.tracking import Parent


@dataclass(frozen=True)
class HydraLauncher:
    """The launcher that `hydra/launcher=` names."""

    composer: Composer
    root: Path

    def run(self, jobs: Sequence[Planned], parent: Parent | None) -> Iterator[tuple[Planned, Outcome]]:
        """Each job with its outcome, once all have ended."""
        config = deepcopy(self.composer.first)
        config.hydra.sweep.dir = str(self.root)
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=HydraContext(self.composer.hydra.config_loader, Callbacks(config)),
            task_function=partial(_job, parent),
            config=config,
        )
        returned = launcher.launch([self._overrides(each) for each in jobs], initial_job_idx=0)
        for planned, each in zip(jobs, returned, strict=True):
            done = each.status == JobStatus.COMPLETED
            yield planned, each.return_value if done else Outcome(error=repr(each._return_value), status=1)

    def _overrides(self, planned: Planned) -> list[str]:
        """With absolute paths, since another machine has another working folder."""
        config = planned.config
        own = {key: config[key] for key in ("task", "seed", "start", "out")}
        own |= {"prompts.dir": config["prompts"]["dir"], "hydra.sweep.dir": self.root}
        return [*planned.setting, *from_python(own)]


def _job(parent: Parent | None, config: DictConfig) -> Outcome:
    return do_job(run_config(config), parent)

"""Doing jobs elsewhere, through Hydra's launchers for Ray and for submitit.

Each job is a launch of its own. A launcher tells of no job until all of a launch have ended, and of none at
all if one has died.
"""

import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from queue import SimpleQueue
from typing import cast

from hydra._internal.callbacks import Callbacks
from hydra.core.config_loader import ConfigLoader
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from joblib import cpu_count
from omegaconf import DictConfig, OmegaConf

from evo.core.errors import InputError
from evo.experiment.overrides import escaped
from evo.experiment.own_code import typed_in
from evo.sweeps import shares
from evo.sweeps.errands import Errand
from evo.sweeps.jobs import Outcome, Planned
from evo.tracking import Parent

SLURM_JOBS = 32
"""How many are queued or running at once, by default."""

_CPUS_KEY = {
    "RayLauncher": "ray.remote.num_cpus",
    "SlurmLauncher": "cpus_per_task",
    "LocalLauncher": "cpus_per_task",
}
_NEVER_BEGAN = "It never began. Check the launcher's keys, and that the nodes share the sweep's folder."
_SAVING_SECONDS = 20
"""How long a sweep that stops waits for its jobs. One that is still queued ends as soon as it starts."""


class _Composed:
    """Stands in for Hydra's config loader: each job has its config already."""

    def load_sweep_config(self, config: DictConfig, _: list[str]) -> DictConfig:
        return deepcopy(config)


class HydraLauncher:
    """Does up to `count` jobs at once, through the launcher that Hydra's `config` names."""

    def __init__(self, config: DictConfig, root: Path, started: Callable[[Planned], None]) -> None:
        self.count = 1
        self.kind = config.hydra.launcher._target_.rpartition(".")[2]
        if self.kind not in _CPUS_KEY:
            raise InputError("hydra/launcher must be basic, ray, submitit_slurm or submitit_local.")
        self.config = deepcopy(config)
        self.config.hydra.sweep.dir = escaped(str(root))
        self.wanted = root / ".hydra" / f"wanted-{uuid.uuid4().hex}"
        self._started = started
        self._closed = False
        self._threads: list[threading.Thread] = []

    def cpus(self, planned: Planned) -> int:
        """How many the job reserves: its `workers`, or more if the launcher's own key says so."""
        asked = OmegaConf.select(self.config.hydra.launcher, _CPUS_KEY[self.kind])
        return max(planned.settings.workers or 1, int(asked or 1))

    def run(self, jobs: Sequence[Planned], parent: Parent | None) -> Iterator[tuple[Planned, Outcome]]:
        """Each job with its outcome, as it ends."""
        waiting = deque(jobs)
        ended: SimpleQueue[tuple[Planned, Outcome]] = SimpleQueue()

        def lane() -> None:
            with suppress(IndexError):
                while not self._closed:
                    planned = waiting.popleft()
                    ended.put((planned, self._do(planned, parent)))

        # Daemons, since nothing can call back a thread that waits for a job in a queue.
        self._threads = [threading.Thread(target=lane, daemon=True) for _ in jobs[: self.count]]
        for thread in self._threads:
            thread.start()
        yield from (ended.get() for _ in jobs)

    def close(self) -> None:
        """Have the jobs under way save themselves and end."""
        self._closed = True
        self.wanted.unlink(missing_ok=True)
        deadline = time.monotonic() + _SAVING_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _do(self, planned: Planned, parent: Parent | None) -> Outcome:
        try:
            self._started(planned)
            config, cpus = deepcopy(self.config), self.cpus(planned)
            OmegaConf.update(config.hydra.launcher, _CPUS_KEY[self.kind], cpus, force_add=True)
            keys = planned.config | {"workers": planned.settings.workers or cpus}
            launcher = Plugins.instance().instantiate_launcher(
                hydra_context=HydraContext(cast("ConfigLoader", _Composed()), Callbacks(config)),
                task_function=Errand(keys, parent, typed_in(keys), self.wanted),
                config=config,
            )
            return cast("Outcome", launcher.launch([[]], initial_job_idx=0)[0].return_value)
        except Exception as error:  # Each launcher has its own, for a job that died or was refused.
            lines = str(error).strip().splitlines()
            cause = "\n".join([*lines[:2], *lines[2:][-8:]])
            begun = Path(planned.config["out"]).exists()
            remedy = "Run the sweep again to continue it." if begun else _NEVER_BEGAN
            return Outcome(error=f"{cause}\n{remedy}", status=1)


@contextmanager
def open_launcher(
    config: DictConfig,
    root: Path,
    jobs: Sequence[Planned],
    asked: int | None,
    started: Callable[[Planned], None],
) -> Iterator[HydraLauncher]:
    """A launcher for `asked` jobs at once, or as many as suit it. They stop with the block."""
    launcher = HydraLauncher(config, root, started)
    cpus = max(map(launcher.cpus, jobs))
    launcher.wanted.parent.mkdir(exist_ok=True)
    for earlier in launcher.wanted.parent.glob("wanted-*"):  # A killed sweep's jobs may still be going.
        earlier.unlink()
    with ExitStack() as stack:
        launcher.wanted.touch()
        stack.callback(launcher.wanted.unlink, missing_ok=True)
        if launcher.kind == "RayLauncher":
            from evo.sweeps.on_ray import join_cluster

            fitting = join_cluster(launcher.config.hydra.launcher.ray, jobs, launcher.wanted, cpus, stack)
        elif launcher.kind == "SlurmLauncher":
            fitting = SLURM_JOBS
        else:
            fitting = min(shares.lane_count(jobs, None), max(cpu_count() // cpus, 1))
        launcher.count = min(asked or fitting, shares.most_at_once(jobs))
        stack.callback(launcher.close)
        yield launcher

"""Readying Hydra's Ray launcher, which would start a cluster and use nodes that have no shared disk."""

import logging
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from evo.core.errors import InputError
from evo.evaluation.ray import RayExecutor, connected
from evo.sweeps.jobs import Planned

log = logging.getLogger(__name__)


def join_cluster(keys: DictConfig, jobs: Sequence[Planned], mark: Path, cpus: int, stack: ExitStack) -> int:
    """Connect until `stack` closes, and return how many jobs of `cpus` CPUs fit at once.

    The launcher's `keys` are changed to avoid the nodes that do not see the tasks, or the new file `mark`.
    """
    if any(isinstance(each.settings.executor, RayExecutor) for each in jobs):
        raise InputError(
            "With hydra/launcher=ray the jobs hold the CPUs that executor=ray would wait for. Leave one out."
        )
    options: Any = OmegaConf.to_container(keys.init, resolve=True)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(
            stack.enter_context, connected(options.pop("address", None) or "auto", **options)
        ).result()
    from evo.evaluation.ray.cluster import cpus_by_node, node_name, other_than

    nodes = cpus_by_node()
    tasks = sorted({each.config["task"] for each in jobs if Path(each.config["task"]).is_absolute()})
    needed = {str(mark): f"the sweep's folder {mark.parents[1]}"} | {
        each: f"the task {each}" for each in tasks
    }
    blind = {
        node: f"{node_name(node)} does not see {what}." for node, what in _lacking(nodes, needed).items()
    }
    if blind and len(blind) == len(nodes):
        remedy = "A sweep's jobs need a shared disk. Without one, use executor=ray in place of the launcher."
        raise InputError("\n".join([*blind.values(), remedy]))
    for reason in blind.values():
        log.warning("%s It gets no jobs.", reason)
    OmegaConf.update(keys, "remote.label_selector", other_than(blind), force_add=True)
    if not (fitting := sum(count // cpus for node, count in nodes.items() if node not in blind)):
        raise InputError(
            f"A job needs {cpus} of one node's CPUs, and no node of the Ray cluster has so many."
        )
    return fitting


def _lacking(nodes: Iterable[str], needed: dict[str, str]) -> dict[str, str]:
    """For each node that lacks one of the paths in `needed`, how that is described."""
    import ray
    from ray.exceptions import RayError
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    def first_missing() -> str | None:
        return next((what for path, what in needed.items() if not Path(path).exists()), None)

    look = ray.remote(first_missing)
    asked = {
        node: look.options(
            num_cpus=0, scheduling_strategy=NodeAffinitySchedulingStrategy(node, False)
        ).remote()
        for node in nodes
    }
    lacking = {}
    for node, answer in asked.items():
        try:
            if what := ray.get(answer):
                lacking[node] = what
        except RayError:
            lacking[node] = "anything, since it has just failed"
    return lacking

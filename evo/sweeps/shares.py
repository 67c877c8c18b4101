"""What the jobs of a sweep share: dollars, cores and rate limits."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from joblib import cpu_count

from evo.analysis.result import Spent, dollars
from evo.core.errors import InputError
from evo.runtime import Pace
from evo.sweeps.jobs import Planned

_PACES = {each.name for each in fields(Pace)}


def charged(spent: Spent, cap: float | None) -> float:
    """The dollars that count against a budget. With an unknown price, the job's `cap`, or infinite."""
    if spent.usd is None or spent.unconfirmed_usd is None:
        return math.inf if cap is None else cap
    return spent.usd + spent.unconfirmed_usd


def most_dollars(planned: Planned) -> float:
    """The most that a job can cost from its start to its end."""
    limit = planned.settings.budget.usd
    return 0.0 if planned.ensemble.free else math.inf if limit is None else limit


def check_cap(jobs: Sequence[Planned], cap: float) -> None:
    """Refuse a cap that some job could never start under."""
    most = max(map(most_dollars, jobs))
    if most == math.inf:
        raise InputError(
            "sweep.usd needs budget.usd too, since a job starts only when its whole budget fits. "
            "Set that, or lift the cap with sweep.usd=null."
        )
    if most > cap:
        raise InputError(f"sweep.usd={cap:g} is less than one run's budget.usd, {dollars(most)}. Lower that.")


def fitting(needs: Sequence[float], room: float) -> int:
    """How many of `needs`, from the first, fit into `room` together."""
    for count, need in enumerate(needs):
        room -= need
        if need and room < -1e-9:
            return count
    return len(needs)


def most_at_once(jobs: Sequence[Planned]) -> int:
    """Each job needs at least one of whatever a rate limit allows."""
    paces = (pace for each in jobs for pace in each.ensemble.paces.values())
    return min([len(jobs), *(limit for pace in paces for limit in vars(pace).values() if limit)])


def lane_count(jobs: Sequence[Planned], asked: int | None) -> int:
    """`asked`; by default as many as leave each evaluation a core. A local model fills them all."""
    workers = max(cpu_count() if each.ensemble.local else each.settings.workers or 1 for each in jobs)
    return min(asked or max(cpu_count() // workers, 1), most_at_once(jobs))


def with_share(planned: Planned, lanes: int) -> Planned:
    """The job with its share of the cores and of each model's rate limits. Neither changes a result."""
    config = planned.config | {key: _divided(planned.config[key], lanes) for key in ("models", "agents")}
    if config["executor"]["_target_"].endswith(".LocalExecutor"):
        config["workers"] = config["workers"] or min(max(cpu_count() // lanes, 1), config["window"])
    return replace(planned, config=config)


def _divided(node: Any, lanes: int) -> Any:
    if isinstance(node, list):
        return [_divided(each, lanes) for each in node]
    if not isinstance(node, dict):
        return node
    return {
        key: max(value // lanes, 1) if key in _PACES and value else _divided(value, lanes)
        for key, value in node.items()
    }

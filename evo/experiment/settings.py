"""A config, checked and turned into objects. Nothing here is slow, and nothing is spent."""

import logging
import os
import pkgutil
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from annotated_types import Interval

from evo.core.errors import InputError
from evo.core.stages import OF_THE_ORDER, running_order
from evo.core.validation import build
from evo.evaluation import Executor, Stage
from evo.knowledge import Retrieval, locate
from evo.operators import Panel
from evo.prompts import Prompts
from evo.routing import Router
from evo.runtime import Budget, Retry, Review, Role, Strategy

log = logging.getLogger(__name__)

Config = dict[str, Any]


@dataclass(frozen=True)
class GivenPlan:
    """The keys beneath `plan`."""

    text: str | None = None
    author: str | None = None
    only: bool = False


@dataclass(frozen=True)
class Wish:
    """The keys beneath `wish`."""

    reproduce: Literal["auto", "always", "never"] = "auto"
    attempts: Annotated[int, Interval(ge=1, le=100)] = 3


@dataclass(frozen=True)
class Settings:
    """The keys of `evo run`; docs/configuration.md explains them."""

    task: str
    goal: str | None
    test: str | None
    start: str | None
    out: str | None
    seed: int
    window: Annotated[int, Interval(ge=1, le=4096)]
    workers: Annotated[int, Interval(ge=1, le=1024)] | None
    stop: Literal["solved", "budget"] | None
    sandbox: Literal["auto", "none"]
    tracking: Literal["mlflow", "none"]
    ci: bool
    budget: Budget
    retry: Retry
    prompts: Prompts
    strategy: Strategy
    router: Router
    review: Review
    executor: Executor
    cascade: dict[str, Any]
    models: dict[str, Any]
    agents: dict[str, Any] = field(default_factory=dict)
    roles: dict[Role, str | tuple[str, ...] | None] = field(default_factory=dict)
    plan: GivenPlan = GivenPlan()
    wish: Wish = Wish()
    knowledge: str | None = None
    retrieval: Retrieval = field(default_factory=Retrieval)
    profile: str | None = None
    code: dict[str, str] | None = None
    """Filled in by evo: a hash of each of the user's own classes."""
    task_version: str | None = None
    """Filled in by a sweep, whose jobs must all meet the same task."""

    @classmethod
    def of(cls, config: Config) -> "Settings":
        """Raises `InputError`, with the key's name, for any value that cannot be right."""
        sections: dict[str, type] = {"budget": Budget, "retry": Retry, "prompts": Prompts}
        optional = {"plan": GivenPlan, "wish": Wish, "retrieval": Retrieval}
        sections |= {key: kind for key, kind in optional.items() if key in config}
        built = {key: build(kind, section(config, key), f"{key}.") for key, kind in sections.items()}
        built |= {
            key: component(section(config, key), key) for key in ("strategy", "router", "review", "executor")
        }
        settings = build(cls, config | built, "")
        if "tests" not in settings.stages:
            raise InputError("cascade.tests cannot be left out: without it no candidate can pass.")
        if settings.knowledge is not None:
            locate(settings.knowledge)
            settings.retrieval.check()
        elif settings.retrieval != Retrieval():
            log.warning("The keys beneath retrieval have no effect without knowledge=DIR.")
        _ = settings.prompts.sources
        return settings

    @property
    def strategy_name(self) -> str:
        """`best_of_n` for the class `BestOfN`."""
        return re.sub(r"(?<!^)(?=[A-Z])", "_", type(self.strategy).__name__).lower()

    @property
    def least_confidence(self) -> float | None:
        """What `ci=true` asks of the reviewers' confidence; `None` without it, or without such reviewers."""
        return self.review.min_confidence if self.ci and isinstance(self.review, Panel) else None

    @property
    def stages(self) -> dict[str, Stage]:
        """The cascade's stages in order, less those that are null or have `enabled: false`."""
        nodes = {
            name: section(self.cascade, name, "cascade.")
            for name, node in self.cascade.items()
            if node is not None
        }
        own = {
            name: {key: node[key] for key in node if key not in OF_THE_ORDER} for name, node in nodes.items()
        }
        order = running_order(flatten(nodes, "cascade."))
        return {name: component(own[name], f"cascade.{name}") for name in order}

    @property
    def worker_count(self) -> int:
        """`workers`; by default one for each core that this process may use, and no more than `window`."""
        # joblib counts them too, but it loads numpy.
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return self.workers or min(cores, self.window)


def section(config: Mapping[str, Any], key: str, prefix: str = "") -> Config:
    """The keys beneath `key`. `prefix` begins it in an error."""
    if not isinstance(node := config.get(key), dict):
        key = prefix + key
        raise InputError(f"{key} cannot be {node!r}. Set the keys beneath it, as in {key}.KEY=VALUE.")
    return node


def component(node: Config, key: str) -> Any:
    """The object that `node` describes: its `_target_`, called with its other keys."""
    try:
        kind = pkgutil.resolve_name(str(node["_target_"]))
    except (KeyError, ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"{key}._target_ must name a class that is installed or on PYTHONPATH: {error}."
        ) from None
    values = {
        name: component(value, f"{key}.{name}") if isinstance(value, dict) and "_target_" in value else value
        for name, value in node.items()
        if name != "_target_"
    }
    return build(kind, values, f"{key}.")


def flatten(node: object, prefix: str = "") -> Config:
    """Nested keys as dotted ones."""
    if not isinstance(node, dict):
        return {prefix.removesuffix("."): node}
    return {
        key: value for name, each in node.items() for key, value in flatten(each, f"{prefix}{name}.").items()
    }

"""The `models` config as agents in two tiers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, get_args

from annotated_types import Gt

from evo.agents import ModelAgent, OfflineAgent
from evo.core.errors import InputError
from evo.core.model import Message, Request
from evo.core.validation import build
from evo.experiment.settings import Config, Settings, component, section
from evo.operators import Panel
from evo.prompts import Format
from evo.routing import Arm, Tier
from evo.runtime import Agent, Pace, Speaker

_KEY_IN_ADDRESS = re.compile(r"://(?:[^/\s]*@|\S*[?&][\w-]*(?:key|token|secret|password)=)", re.IGNORECASE)
_NOMINAL = Request((Message("user", " " * 8000),), seed=0)
"""A request of the usual size, on which the router compares list prices."""


@dataclass(frozen=True)
class _Seat:
    """The keys of a tier that are not the model's own."""

    format: Format = "diff"
    weight: Annotated[float, Gt(0)] = 1.0
    pool: tuple[dict[str, Any], ...] = ()
    """More models for the tier. Each overrides the tier's keys."""


@dataclass
class Ensemble:
    """Who writes the edits of a run."""

    agents: dict[Arm, Agent] = field(default_factory=dict)
    paces: dict[str, Pace] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """The agents' names, as reports give them."""
        return " + ".join(dict.fromkeys(agent.name for agent in self.agents.values()))

    @property
    def offline(self) -> bool:
        """Whether all code comes from the offline engine's templates."""
        return all(isinstance(agent, OfflineAgent) for agent in self.agents.values())


def assemble(settings: Settings) -> Ensemble:
    """Build and check the agents: a missing key or an unpriced model is refused here, before any call."""
    if _KEY_IN_ADDRESS.search(str(settings.models)):
        raise InputError(
            "models.api_base holds a key or a password, which would be stored with the run. Take it out, "
            "and put it in the environment: EVO_API_KEY, or the provider's usual variable."
        )
    ensemble = Ensemble()
    for tier, key, node in _members(settings.models):
        seat = build(_Seat, _take(node, _Seat), f"{key}.")
        pace = build(Pace, _take(node, Pace), f"{key}.")
        agent, price = component(node, key), None
        if not isinstance(agent, Agent):
            agent.check()
            price = agent.worst_case(_NOMINAL).usd
            if price is None and settings.budget.usd is not None:
                raise InputError(
                    f"The price of {agent.name} is unknown, so budget.usd cannot be kept. Give "
                    f"{key}.price=[IN,OUT] in USD per million tokens, or lift the cap with budget.usd=null."
                )
            agent = ModelAgent(agent, seat.format)
        if any((arm.tier, arm.name) == (tier, agent.name) for arm in ensemble.agents):
            raise InputError(
                f"{key}: the {tier} tier holds {agent.name} twice. Give each model another name."
            )
        ensemble.agents[Arm(tier, agent.name, seat.weight, price)] = agent
        if pace != Pace():
            ensemble.paces[agent.name] = pace
    if not ensemble.agents:
        raise InputError("models.fast.name has no value. Name the model to use, as its server calls it.")
    if isinstance(settings.review, Panel) and not any(
        isinstance(a, Speaker) for a in ensemble.agents.values()
    ):
        raise InputError("review=panel needs a language model. Name one with models=, or use review=static.")
    return ensemble


def _members(models: Config) -> Iterator[tuple[Tier, str, Config]]:
    for tier in get_args(Tier):
        node, key = section(models, tier), f"models.{tier}"
        if node.get("name", "") is None:
            continue
        yield tier, key, dict(node)
        for index, own in enumerate(build(_Seat, {"pool": node.get("pool", [])}, f"{key}.").pool):
            # A price belongs to one model, and is never inherited.
            inherited = {
                name: value for name, value in node.items() if name not in ("price", "weight", "pool")
            }
            yield tier, f"{key}.pool.{index}", inherited | own


def _take(node: Config, kind: type) -> Config:
    return {each.name: node.pop(each.name) for each in fields(kind) if each.name in node}

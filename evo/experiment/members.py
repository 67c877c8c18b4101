"""Each model or agent that the config names, in its tier or its role."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Annotated, Any, get_args

from annotated_types import Gt

from evo.agents import ModelAgent
from evo.agents.program import Program
from evo.core.errors import InputError
from evo.core.model import Message, Model, Request
from evo.core.validation import build
from evo.experiment.settings import Config, Settings, component, section
from evo.models import ApiModel
from evo.prompts import Format
from evo.routing import Tier
from evo.runtime import Agent, Budget, Pace, Role

TIERS: tuple[Tier, ...] = get_args(Tier)
_NOMINAL = Request((Message("user", " " * 8000),), seed=0)
"""A request of the usual size, on which the router compares list prices."""


@dataclass(frozen=True)
class _Seat:
    """The keys of a tier that are not the model's own."""

    format: Format = "diff"
    weight: Annotated[float, Gt(0)] = 1.0
    pool: tuple[dict[str, Any] | str, ...] = ()
    """More for the tier: models, each of which overrides the tier's keys, or agents by name."""


@dataclass(frozen=True)
class Member:
    """An agent or a model, in its place."""

    place: Tier | Role
    key: str
    seat: _Seat
    pace: Pace
    writer: Agent | Model

    @property
    def model(self) -> Any:
        """What has `check` and `worst_case`: the writer, the model that it asks, or `None`."""
        parts = (self.writer, getattr(self.writer, "model", None))
        return next((each for each in parts if hasattr(each, "worst_case")), None)

    def seated(self, budget: Budget) -> tuple[Agent, float | None]:
        """The agent, and what a usual request to it costs at most."""
        writer, model = self.writer, self.model
        if isinstance(model, ApiModel):
            model.check()
        price = model.worst_case(_NOMINAL).usd if model else None
        if isinstance(writer, Program):
            for limit in ("usd", "tokens"):
                if getattr(budget, limit) is not None and getattr(writer, f"turn_{limit}") is None:
                    raise InputError(
                        f"Nothing bounds a turn of {writer.name}, so budget.{limit} cannot be kept. Give "
                        f"{self.key}.turn_{limit}, or lift the cap with budget.{limit}=null."
                    )
        elif model and price is None and budget.usd is not None:
            key = self.key if model is writer else f"{self.key}.model"
            raise InputError(
                f"The price of {model.name} is unknown, so budget.usd cannot be kept. Give "
                f"{key}.price=[IN,OUT] in USD per million tokens, or lift the cap with budget.usd=null."
            )
        return writer if isinstance(writer, Agent) else ModelAgent(writer, self.seat.format), price


def make_member(place: Tier | Role, key: str, node: Config) -> Member:
    """The agent or model that `node` describes. Raises `InputError` if it has no key, or is not installed."""
    seat = build(_Seat, _take(node, _Seat), f"{key}.")
    pace = build(Pace, _take(node, Pace), f"{key}.")
    member = Member(place, key, seat, pace, component(node, key))
    if isinstance(member.model, ApiModel):
        member.model.check_access()
    elif member.model:
        member.model.check()
    return member


def nodes(settings: Settings) -> Iterator[tuple[Tier | Role, str, Config]]:
    """The place, the key and the config of each model or agent in use."""

    def named(name: str) -> tuple[str, Config]:
        return f"agents.{name}", dict(settings.agents[name])

    for tier in TIERS:
        if isinstance(name := settings.models.get(tier), str):
            yield tier, *named(name)
            continue
        node, key = section(settings.models, tier, "models."), f"models.{tier}"
        if node.get("name", "") is None:
            continue
        yield tier, key, dict(node)
        # A price belongs to one model, and is never inherited.
        inherited = {name: value for name, value in node.items() if name not in ("price", "weight", "pool")}
        for index, own in enumerate(build(_Seat, {"pool": node.get("pool", [])}, f"{key}.").pool):
            yield tier, *(named(own) if isinstance(own, str) else (f"{key}.pool.{index}", inherited | own))
    for role, names in settings.roles.items():
        yield from ((role, *named(name)) for name in ([names] if isinstance(names, str) else names or ()))


def _take(node: Config, kind: type) -> Config:
    return {each.name: node.pop(each.name) for each in fields(kind) if each.name in node}

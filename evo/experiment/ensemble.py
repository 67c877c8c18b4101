"""The `models` config as agents in two tiers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated, Any, get_args

from annotated_types import Gt

from evo.agents import ModelAgent, OfflineAgent
from evo.core.errors import InputError
from evo.core.model import Message, Model, Request
from evo.core.validation import build
from evo.experiment.settings import Config, Settings, component, section
from evo.models import ApiModel, LocalModel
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


@dataclass(frozen=True)
class _Member:
    """An agent or a model, in its place."""

    tier: Tier
    key: str
    seat: _Seat
    pace: Pace
    writer: Agent | Model

    def seated(self, *, needs_price: bool) -> tuple[Arm, Agent]:
        writer, weight = self.writer, self.seat.weight
        if isinstance(writer, Agent):
            return Arm(self.tier, writer.name, weight, None), writer
        if isinstance(writer, ApiModel):
            writer.check()
        price = writer.worst_case(_NOMINAL).usd
        if price is None and needs_price:
            raise InputError(
                f"The price of {writer.name} is unknown, so budget.usd cannot be kept. Give "
                f"{self.key}.price=[IN,OUT] in USD per million tokens, or lift the cap with budget.usd=null."
            )
        return Arm(self.tier, writer.name, weight, price), ModelAgent(writer, self.seat.format)


@dataclass(frozen=True)
class Ensemble:
    """Who writes the edits of a run."""

    members: tuple[_Member, ...]
    needs_prices: bool

    @cached_property
    def agents(self) -> dict[Arm, Agent]:
        """Waits for litellm to load, and raises `InputError` for what only it can tell, such as no price."""
        return dict(each.seated(needs_price=self.needs_prices) for each in self.members)

    @property
    def paces(self) -> dict[str, Pace]:
        """The rate limits, by model name."""
        return {each.writer.name: each.pace for each in self.members if each.pace != Pace()}

    @property
    def label(self) -> str:
        """The agents' names, as reports give them."""
        return " + ".join(dict.fromkeys(each.writer.name for each in self.members))

    @property
    def offline(self) -> bool:
        """Whether all code comes from the offline engine's templates."""
        return all(isinstance(each.writer, OfflineAgent) for each in self.members)

    @property
    def free(self) -> bool:
        """Whether no call can cost money. It may wait for litellm to load."""
        return self.offline or all(arm.price == 0 for arm in self.agents)

    @property
    def local(self) -> bool:
        """Whether a model runs on this machine's cores."""
        return any(isinstance(each.writer, LocalModel) for each in self.members)


def assemble(settings: Settings) -> Ensemble:
    """Build the ensemble, and refuse what is wrong at first sight, such as a missing key."""
    if _KEY_IN_ADDRESS.search(str(settings.models)):
        raise InputError(
            "models.api_base holds a key or a password, which would be stored with the run. Take it out, "
            "and put it in the environment: EVO_API_KEY, or the provider's usual variable."
        )
    members: dict[tuple[Tier, str], _Member] = {}
    for tier, key, node in _nodes(settings.models):
        member = _member(tier, key, node)
        if members.setdefault((tier, member.writer.name), member) is not member:
            raise InputError(
                f"{key}: the {tier} tier holds {member.writer.name} twice. Give each model another name."
            )
    if not members:
        raise InputError("models.fast.name has no value. Name the model to use, as its server calls it.")
    writers = [each.writer for each in members.values()]
    is_mute = all(isinstance(each, Agent) and not isinstance(each, Speaker) for each in writers)
    if isinstance(settings.review, Panel) and is_mute:
        raise InputError("review=panel needs a language model. Name one with models=, or use review=static.")
    return Ensemble(tuple(members.values()), needs_prices=settings.budget.usd is not None)


def _member(tier: Tier, key: str, node: Config) -> _Member:
    seat = build(_Seat, _take(node, _Seat), f"{key}.")
    pace = build(Pace, _take(node, Pace), f"{key}.")
    writer = component(node, key)
    if isinstance(writer, ApiModel):
        writer.check_access()
    elif not isinstance(writer, Agent):
        writer.check()
    return _Member(tier, key, seat, pace, writer)


def _nodes(models: Config) -> Iterator[tuple[Tier, str, Config]]:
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

"""The `models` config as agents in two tiers, and in their roles."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated, Any, get_args

from annotated_types import Gt

from evo.agents import ModelAgent, OfflineAgent
from evo.agents.program import Program
from evo.core.errors import InputError
from evo.core.model import Message, Model, Request
from evo.core.validation import build
from evo.experiment.settings import Config, Settings, component, section
from evo.models import ApiModel, LocalModel
from evo.operators import NoReview, Panel, Static
from evo.prompts import Format
from evo.routing import Arm, Tier
from evo.runtime import Agent, Budget, Pace, Role, Speaker

_KEY_IN_ADDRESS = re.compile(r"://(?:[^/\s]*@|\S*[?&][\w-]*(?:key|token|secret|password)=)", re.IGNORECASE)
_TIERS: tuple[Tier, ...] = get_args(Tier)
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


@dataclass(frozen=True)
class Ensemble:
    """Who writes the edits of a run, and who plans, writes tests and reviews."""

    members: tuple[Member, ...]
    budget: Budget
    only: tuple[Role, ...] = ()
    """The roles at work in a run that only plans."""

    @cached_property
    def _seated(self) -> list[tuple[Member, Agent, float | None]]:
        return [(each, *each.seated(self.budget)) for each in self.members]

    @cached_property
    def agents(self) -> dict[Arm, Agent]:
        """Waits for litellm to load, and raises `InputError` for what only it can tell, such as no price."""
        return {
            Arm(each.place, agent.name, each.seat.weight, price): agent
            for each, agent, price in self._seated
            if each.place in _TIERS
        }

    @property
    def roles(self) -> dict[Role, list[Speaker]]:
        """The agents that are named for each role."""
        talking = [(each.place, agent) for each, agent, _ in self._seated if isinstance(agent, Speaker)]
        return {role: [agent for place, agent in talking if place == role] for role in get_args(Role)}

    def fills(self, role: Role) -> bool:
        """Whether a language model or an agent is at hand for `role`."""
        writers = (each.writer for each in self.members if each.place in (role, *_TIERS))
        return any(isinstance(each, Speaker) or not isinstance(each, Agent) for each in writers)

    @property
    def paces(self) -> dict[str, Pace]:
        """The rate limits, by model name."""
        return {(each.model or each.writer).name: each.pace for each in self.members if each.pace != Pace()}

    @property
    def label(self) -> str:
        """The agents' names, as reports give them."""
        named = {each.place for each in self.members}
        places = self.only if self.only and named.issuperset(self.only) else (*self.only, *_TIERS)
        writers = (each.writer for each in self.members if each.place in places)
        at_work = (each for each in writers if not (self.only and isinstance(each, OfflineAgent)))
        return " + ".join(dict.fromkeys(each.name for each in at_work))

    @property
    def offline(self) -> bool:
        """Whether all code comes from the offline engine's templates."""
        return all(isinstance(each.writer, OfflineAgent) for each in self.members)

    @property
    def free(self) -> bool:
        """Whether no call can cost money. It may wait for litellm to load."""
        return self.offline or all(price == 0 for _, _, price in self._seated)

    @property
    def local(self) -> bool:
        """Whether a model runs on this machine's cores."""
        return any(isinstance(each.model, LocalModel) for each in self.members)


def assemble(settings: Settings) -> Ensemble:
    """Build the ensemble, and refuse what is wrong at first sight, such as a missing key."""
    if _KEY_IN_ADDRESS.search(str([settings.models, settings.agents])):
        raise InputError(
            "models.api_base holds a key or a password, which would be stored with the run. Take it out, "
            "and put it in the environment: EVO_API_KEY, or the provider's usual variable."
        )
    members: dict[tuple[str, str], Member] = {}
    for place, key, node in nodes(settings):
        member = make_member(place, key, node)
        if members.setdefault((place, member.writer.name), member) is not member:
            where = f"the {place} {'tier' if place in _TIERS else 'role'}"
            raise InputError(
                f"{key}: {where} holds {member.writer.name} twice. Give each model another name."
            )
    judged = "judge" in getattr(settings.strategy, "needs", ())
    planning: tuple[Role, ...] = ("plan", "judge") if judged else ("plan",)
    ensemble = Ensemble(tuple(members.values()), settings.budget, planning if settings.plan.only else ())
    _check_places(ensemble, settings)
    if settings.knowledge is not None and ensemble.offline:
        raise InputError(
            "knowledge has no effect with the offline engine, which reads no text. Name a model with models=."
        )
    return ensemble


def _check_places(ensemble: Ensemble, settings: Settings) -> None:
    writers = [each.writer for each in ensemble.members if each.place in _TIERS]
    needs: Sequence[Role] = getattr(settings.strategy, "needs", ())
    if not writers:
        raise InputError("models.fast.name has no value. Name the model to use, as its server calls it.")
    if isinstance(settings.models.get("fast"), str):
        raise InputError(f"models.fast cannot be a name. Write models={settings.models['fast']}.")
    if isinstance(settings.models.get("strong"), str) and isinstance(writers[0], OfflineAgent):
        raise InputError("The offline engine's budget is far too large for an agent. Name one with models=.")
    unreviewed = getattr(settings.strategy, "unreviewed", False)
    if unreviewed and (settings.roles.get("review") or not isinstance(settings.review, NoReview)):
        raise InputError(
            f"strategy={settings.strategy_name} asks no reviewer. Use review=none, and no roles.review."
        )
    if isinstance(settings.review, Panel) and not ensemble.fills("review"):
        raise InputError("review=panel needs a language model. Name one with models=, or use review=static.")
    if (
        settings.roles.get("review")
        and isinstance(settings.review, Static | NoReview)
        and "review" not in needs
    ):
        raise InputError("roles.review has no effect without review=panel. Add that.")
    if not all(map(ensemble.fills, needs)):
        raise InputError(
            f"strategy={settings.strategy_name} needs a language model, and the offline engine is none. "
            "Name one with models=."
        )
    if settings.roles.get("judge") and "judge" not in needs:
        raise InputError(f"roles.judge has no effect with strategy={settings.strategy_name} as it is set.")
    if settings.plan.only and not ensemble.fills("plan"):
        raise InputError(
            "A plan needs a language model, and the offline engine is none. Name one with models=."
        )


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

    for tier in _TIERS:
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

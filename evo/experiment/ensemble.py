"""The `models` config as agents in two tiers, and in their roles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from evo.agents import OfflineAgent
from evo.core.errors import InputError
from evo.experiment.members import TIERS, Member, make_member, nodes
from evo.experiment.settings import Settings
from evo.models import LocalModel
from evo.operators import NoReview, Panel, Static
from evo.routing import Arm
from evo.runtime import Agent, Budget, Pace, Role, Speaker

_KEY_IN_ADDRESS = re.compile(r"://(?:[^/\s]*@|\S*[?&][\w-]*(?:key|token|secret|password)=)", re.IGNORECASE)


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
            if each.place in TIERS
        }

    @property
    def roles(self) -> dict[Role, list[Speaker]]:
        """The agents that are named for each role."""
        talking = [(each.place, agent) for each, agent, _ in self._seated if isinstance(agent, Speaker)]
        return {role: [agent for place, agent in talking if place == role] for role in get_args(Role)}

    def fills(self, role: Role) -> bool:
        """Whether a language model or an agent is at hand for `role`."""
        writers = (each.writer for each in self.members if each.place in (role, *TIERS))
        return any(isinstance(each, Speaker) or not isinstance(each, Agent) for each in writers)

    @property
    def paces(self) -> dict[str, Pace]:
        """The rate limits, by model name."""
        return {(each.model or each.writer).name: each.pace for each in self.members if each.pace != Pace()}

    @property
    def label(self) -> str:
        """The agents' names, as reports give them."""
        named = {each.place for each in self.members}
        places = self.only if self.only and named.issuperset(self.only) else (*self.only, *TIERS)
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
            where = f"the {place} {'tier' if place in TIERS else 'role'}"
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
    writers = [each.writer for each in ensemble.members if each.place in TIERS]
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

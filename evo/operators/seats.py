"""Who sits on a council: personas, and the agents that speak for them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from evo.core.errors import InputError, did_you_mean
from evo.operators.transcript import CHAIRMAN, Member
from evo.runtime import Run

PERSONAS = {
    "pragmatist": "You want the simplest thing that works, and you weigh what each option costs.",
    "sceptic": "You doubt the obvious answer, and look for the case in which it fails.",
    "architect": "You look for the root cause, and for what a choice does to the whole over time.",
    "advocate": "You speak for the people who will live with the result.",
}


@dataclass(frozen=True)
class Invited:
    """A member, as a config describes it."""

    name: str
    persona: str | None = None
    """By default the one in `PERSONAS` with that name."""
    agent: str | None = None
    """The name of one of the planners; by default they take the seats in turn."""


def checked(members: Sequence[str | Invited]) -> list[Invited]:
    """`members`, of which a bare name stands for a built-in persona. Raises `InputError` for a bad one."""
    invited = [Invited(each) if isinstance(each, str) else each for each in members]
    taken = {CHAIRMAN}
    for each in invited:
        if not re.fullmatch(r"\w[\w .-]{0,39}", each.name):
            raise InputError(f"strategy.members: {each.name!r} is no name. Use 1 to 40 letters and digits.")
        if (name := each.name.casefold()) in taken:
            raise InputError(f"strategy.members: the name '{each.name}' is taken. Choose another.")
        if each.persona is None and name not in PERSONAS:
            raise InputError(
                f"strategy.members: '{each.name}' is no built-in persona. {did_you_mean(name, PERSONAS)} "
                "For your own, write {name: NAME, persona: TEXT}."
            )
        taken.add(name)
    return invited


def seated(run: Run, invited: Sequence[Invited]) -> list[Member]:
    """Each member with its speaker."""
    planners = {each.name: each for each in run.speakers("plan")}
    in_turn = cycle(planners)
    members = []
    for each in invited:
        if (agent := each.agent or next(in_turn)) not in planners:
            raise InputError(
                f"strategy.members: the agent of {each.name} cannot be '{agent}'. "
                f"{did_you_mean(agent, planners)} Others can be added with roles.plan."
            )
        persona = PERSONAS[each.name.casefold()] if each.persona is None else each.persona
        members.append(Member(each.name, persona, planners[agent]))
    return members

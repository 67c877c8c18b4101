"""A team's engineers: their names, and the agents behind them."""

import re
from collections.abc import Collection, Sequence

from evo.core.errors import InputError, did_you_mean
from evo.journal.team import MANAGER, PERSON, REVIEWER
from evo.routing import Arm

NAME = r"[A-Za-z][A-Za-z0-9_-]{0,39}"
"""Of a team or an engineer. Each becomes the name of a file."""
NAME_RULE = "A name is a letter and then up to 39 letters, digits, - or _."


def read_engineers(entries: Sequence[str]) -> dict[str, str]:
    """From `NAME` or `NAME:WHO`, each name in lower case with its tier or agent, which may be empty."""
    engineers: dict[str, str] = {}
    for entry in entries:
        name, _, who = entry.partition(":")
        if not re.fullmatch(NAME, name):
            raise InputError(f"strategy.engineers cannot hold {entry!r}. {NAME_RULE}")
        if name.lower() in (*engineers, MANAGER, REVIEWER, PERSON):
            raise InputError(f"strategy.engineers: the name '{name}' is taken. Choose another.")
        engineers[name.lower()] = who
    return engineers


def seat(entries: Sequence[str], arms: Collection[Arm]) -> dict[str, Arm | None]:
    """The arm of each engineer; `None` leaves it to the router. Those of one tier take its models in turn."""
    seats: dict[str, Arm | None] = {}
    for name, who in read_engineers(entries).items():
        fitting = [arm for arm in arms if who in (arm.tier, arm.name)]
        if who and not fitting:
            hint = did_you_mean(who, {each for arm in arms for each in (arm.tier, arm.name)})
            raise InputError(
                f"strategy.engineers: '{who}' is neither a tier nor an agent in one. "
                f"Add an agent with models.fast.pool=[NAME]. {hint}"
            )
        seats[name] = min(fitting, key=list(seats.values()).count, default=None)
    return seats

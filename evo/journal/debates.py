"""The records of a debate."""

from dataclasses import dataclass
from typing import Literal

from evo.core.model import Usage

Style = Literal["standard", "critique", "consensus"]


@dataclass(frozen=True)
class Seat:
    """A member of a debate, and the agent that speaks for it."""

    name: str
    persona: str
    agent: str


@dataclass(frozen=True)
class Debate:
    """A debate begins. It has at most `rounds` rounds."""

    matter: str
    style: Style
    rounds: int
    seats: tuple[Seat, ...]


@dataclass(frozen=True)
class Speech:
    """What one member said. The calls behind it have the same place, and of two there the later holds."""

    round: int | None
    """Counted from 1; `None` for the verdict."""
    member: str
    agent: str
    text: str
    """Empty if there is a `problem`."""
    usage: Usage
    agrees: bool | None = None
    """Whether it says that the members now agree; `None` if it does not say."""
    problem: str | None = None


@dataclass(frozen=True)
class Adjourned:
    """How the debate stood when it ended, and again after the verdict. The last one holds."""

    agreed: bool
    degraded: tuple[str, ...]
    """Why the result is less than was asked for, if it is."""


@dataclass(frozen=True)
class Dismissed:
    """An agent has failed for good, and gets no more work that another can do."""

    agent: str

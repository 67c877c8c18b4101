"""Routers: which model is asked for the next edit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Annotated, Literal, Protocol

from annotated_types import Gt, Interval

Tier = Literal["fast", "strong"]

TOLL = 0.02
"""What the bandit adds to the cost of every call, as a share of the dearest. So a free model can lose."""
LONG_STALL = 40
"""After so many edits in a row that gain nothing, the toll has grown by the whole of the dearest call."""


@dataclass(frozen=True, order=True)
class Arm:
    """A model in a tier."""

    tier: Tier
    name: str
    weight: float = 1.0
    """Its share of the tier's calls, against the other models there."""
    price: float | None = None
    """Dollars for a nominal call; only the ratios between arms matter. `None` is unknown."""


class Router(Protocol):
    """Chooses at launch, and learns in launch order."""

    def choose(self, arms: Sequence[Arm], rng: Random) -> Arm:
        """The arm for the next edit."""

    def observe(self, arm: Arm, gained: bool, usd: float | None) -> None:
        """Learn whether an edit by `arm` beat its parent, and what it cost."""


def _from_tier(tier: Tier, arms: Sequence[Arm], rng: Random) -> Arm:
    members = sorted([arm for arm in arms if arm.tier == tier] or arms)
    return rng.choices(members, [arm.weight for arm in members])[0]


@dataclass(frozen=True)
class Fixed:
    """Sends a fixed share of the calls to the strong tier."""

    strong_share: Annotated[float, Interval(ge=0, le=1)] = 0.2

    def choose(self, arms: Sequence[Arm], rng: Random) -> Arm:
        return _from_tier("strong" if rng.random() < self.strong_share else "fast", arms, rng)

    def observe(self, arm: Arm, gained: bool, usd: float | None) -> None:
        pass


@dataclass
class Escalate:
    """Uses the fast tier until `patience` edits in a row gain nothing, then the strong one until one does."""

    patience: Annotated[int, Gt(0)] = 8
    _stalled: int = field(default=0, init=False)

    def choose(self, arms: Sequence[Arm], rng: Random) -> Arm:
        return _from_tier("strong" if self._stalled >= self.patience else "fast", arms, rng)

    def observe(self, arm: Arm, gained: bool, usd: float | None) -> None:
        self._stalled = 0 if gained else self._stalled + 1


@dataclass
class _History:
    gains: float = 0.0
    misses: float = 0.0
    calls: int = 0
    usd: float = 0.0


@dataclass
class Bandit:
    """Thompson sampling on gain per dollar, or per call when a price is unknown or all models are free.

    Each result fades by `memory` at every later one, because the easy faults are mended first. Candidates
    are a budget too, so the longer the search stalls, the less a low price counts against ability.
    """

    memory: Annotated[float, Interval(gt=0, le=1)] = 0.98
    _stalled: int = field(default=0, init=False)
    _history: defaultdict[Arm, _History] = field(default_factory=lambda: defaultdict(_History), init=False)

    def choose(self, arms: Sequence[Arm], rng: Random) -> Arm:
        costs = self._costs(arms)
        toll = max(costs.values()) * (TOLL + (self._stalled / LONG_STALL) ** 2)

        def draw(arm: Arm) -> float:
            history = self._history[arm]
            return arm.weight * rng.betavariate(1 + history.gains, 1 + history.misses) / (costs[arm] + toll)

        return max(sorted(arms), key=draw)

    def observe(self, arm: Arm, gained: bool, usd: float | None) -> None:
        self._stalled = 0 if gained else self._stalled + 1
        for each in self._history.values():
            each.gains *= self.memory
            each.misses *= self.memory
        history = self._history[arm]
        history.gains += gained
        history.misses += not gained
        history.calls += 1
        history.usd += usd or 0.0

    def _costs(self, arms: Sequence[Arm]) -> dict[Arm, float]:
        """Expected dollars for a call: what the arm has cost so far, with its list price as one more call."""
        prices = {arm: arm.price for arm in sorted(arms) if arm.price is not None}
        if len(prices) < len(arms) or not any(prices.values()):
            return dict.fromkeys(arms, 1.0)
        history = self._history
        listed = sum(price * history[arm].calls for arm, price in prices.items())
        paid = sum(history[arm].usd for arm in prices)
        scale = paid / listed if paid and listed else 1.0
        return {arm: (history[arm].usd + scale * p) / (history[arm].calls + 1) for arm, p in prices.items()}

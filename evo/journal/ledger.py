"""What a run has spent, as a view of its journal."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from evo.core.evaluation import Evaluation
from evo.core.model import Usage
from evo.journal.reading import Entry
from evo.journal.records import Call, Proposed, Release, Reservation

_GRAINS = 2**1074
"""In a dollar. Every float is a whole number of them."""


@dataclass
class _Sum:
    """Exact, or a bill would depend on the order in which replies came."""

    input_tokens: int = 0
    output_tokens: int = 0
    grains: int = 0
    unpriced: int = 0

    def add(self, usage: Usage, times: int = 1) -> None:
        numerator, denominator = (usage.usd or 0.0).as_integer_ratio()
        self.input_tokens += times * usage.input_tokens
        self.output_tokens += times * usage.output_tokens
        self.grains += times * numerator * (_GRAINS // denominator)
        self.unpriced += times * (usage.usd is None)

    @property
    def usage(self) -> Usage:
        return Usage(self.input_tokens, self.output_tokens, None if self.unpriced else self.grains / _GRAINS)


def total(usages: Iterable[Usage]) -> Usage:
    """The sum of `usages`, the same in any order."""
    so_far = _Sum()
    for usage in usages:
        so_far.add(usage)
    return so_far.usage


def _untold(told: Usage, reserved: Usage) -> Usage:
    """The part of an agent's allowance that stays reserved, since it reported no dollars or no tokens."""
    tokens = reserved.tokens if not told.tokens and told.usd != 0 else 0
    return Usage(tokens, 0, (reserved.usd or 0.0) if told.usd is None else 0.0)


class Ledger:
    """Sums up the entries that it is shown."""

    def __init__(self) -> None:
        self.model_calls = 0
        self.evaluations = 0
        self.candidates = 0
        self._billed = _Sum()
        self._unconfirmed = _Sum()
        self._reserved: dict[str, Usage] = {}

    def __call__(self, entry: Entry) -> None:
        if entry.holds(Reservation):
            self._reserved[entry.key] = Usage(**entry.data["worst_case"])
            self._unconfirmed.add(self._reserved[entry.key])
        elif entry.holds(Release):
            self._unconfirmed.add(self._reserved.pop(entry.key, Usage()), -1)
        elif entry.holds(Call):
            self.model_calls += 1
            reserved = self._reserved.pop(entry.data["reservation"], Usage())
            if entry.data["reply"]["confirmed"]:
                self._unconfirmed.add(reserved, -1)
                self._billed.add(usage := Usage(**entry.data["reply"]["usage"]))
                self._unconfirmed.add(_untold(usage, reserved))
        elif entry.holds(Evaluation):
            self.evaluations += 1
        elif entry.holds(Proposed):
            self.candidates = max(self.candidates, entry.data["index"] + 1)

    @property
    def billed(self) -> Usage:
        """What providers have reported."""
        return self._billed.usage

    @property
    def charged(self) -> Usage:
        """What counts against the budget: all that is known to be billed, and the worst case of the rest."""
        return total([replace(self._billed, unpriced=0).usage, self.unconfirmed])

    @property
    def unconfirmed(self) -> Usage:
        """The worst case of the calls that were sent and have no reported usage: under way, or lost."""
        return self._unconfirmed.usage

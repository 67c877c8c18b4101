"""What a run has spent, as a view of its journal."""

import math
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

from evo.core.evaluation import Evaluation
from evo.core.model import Usage
from evo.journal.journal import Entry
from evo.journal.records import Call, Proposed, Release, Reservation


def total(usages: Collection[Usage]) -> Usage:
    """The sum of `usages`, the same in any order."""
    prices = [each.usd for each in usages if each.usd is not None]
    return Usage(
        sum(each.input_tokens for each in usages),
        sum(each.output_tokens for each in usages),
        math.fsum(prices) if len(prices) == len(usages) else None,
    )


class Ledger:
    """Sums up the entries that it is shown."""

    def __init__(self) -> None:
        self.billed = Usage()
        self.model_calls = 0
        self.evaluations = 0
        self.candidates = 0
        self._usd = Fraction()  # Exact, or the bill would depend on the order in which replies came.
        self._unsettled: dict[str, Usage] = {}

    def __call__(self, entry: Entry) -> None:
        if entry.holds(Reservation):
            self._unsettled[entry.key] = Usage(**entry.data["worst_case"])
        elif entry.holds(Release):
            self._unsettled.pop(entry.key, None)
        elif entry.holds(Call):
            self.model_calls += 1
            if entry.data["reply"]["confirmed"]:
                self._unsettled.pop(entry.data["reservation"], None)
                self._bill(Usage(**entry.data["reply"]["usage"]))
        elif entry.holds(Evaluation):
            self.evaluations += 1
        elif entry.holds(Proposed):
            self.candidates = max(self.candidates, entry.data["index"] + 1)

    @property
    def unconfirmed(self) -> Usage:
        """The worst case of the calls that were sent and have no reported usage: under way, or lost."""
        return total(self._unsettled.values())

    def _bill(self, usage: Usage) -> None:
        self._usd += Fraction(usage.usd or 0)
        billed = self.billed + usage
        self.billed = billed if billed.usd is None else replace(billed, usd=float(self._usd))

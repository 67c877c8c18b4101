"""What a run has spent, as a view of its journal."""

from evo.core.evaluation import Evaluation
from evo.core.model import Usage
from evo.journal.journal import Entry
from evo.journal.records import Call, Proposed, Release, Reservation


class Ledger:
    """Sums up the entries that it is shown."""

    def __init__(self) -> None:
        self.billed = Usage()
        self.model_calls = 0
        self.evaluations = 0
        self.candidates = 0
        self._unsettled: dict[str, Usage] = {}

    def __call__(self, entry: Entry) -> None:
        if entry.holds(Reservation):
            self._unsettled[entry.key] = Usage(**entry.data["worst_case"])
        elif entry.holds(Release):
            self._unsettled.pop(entry.key, None)
        elif entry.holds(Call):
            self._unsettled.pop(entry.data["reservation"], None)
            self.billed += Usage(**entry.data["reply"]["usage"])
            self.model_calls += 1
        elif entry.holds(Evaluation):
            self.evaluations += 1
        elif entry.holds(Proposed):
            self.candidates = max(self.candidates, entry.data["index"] + 1)

    @property
    def unconfirmed(self) -> Usage:
        """The worst case of the calls that were sent and have no reply: under way, or lost."""
        return sum(self._unsettled.values(), Usage())

"""Replies that are empty, cut off or too long: saying so once, and not paying for them for ever."""

import logging

from evo.core.errors import ProviderError
from evo.runtime.proposal import Proposal

log = logging.getLogger(__name__)

MOST_IN_A_ROW = 16


class Unusable:
    """Watches the proposals that agents write."""

    def __init__(self) -> None:
        self._in_a_row = 0
        self._told: dict[str, bool] = {}

    def observe(self, proposal: Proposal) -> None:
        """Raises `ProviderError`, with the remedy, after too many unusable replies in a row."""
        if not (arm := proposal.draft.arm):
            return
        if not proposal.problem:
            self._in_a_row = 0
            self.tell()
            return
        notice = f"{arm.name}: {proposal.problem}"
        self._told.setdefault(notice, False)
        self._in_a_row += 1
        if self._in_a_row >= MOST_IN_A_ROW:
            raise ProviderError(f"{MOST_IN_A_ROW} replies in a row were of no use. {notice}")

    def tell(self) -> None:
        """Warn of each problem that has not been named yet."""
        for notice, told in self._told.items():
            if not told:
                log.warning("A reply was of no use. %s", notice)
                self._told[notice] = True

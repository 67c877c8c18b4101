"""Starting the jobs that are due. All that the foreman knows is in files, so a new one takes over at once."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from evo.core.errors import EvoError, InputError
from evo.serve.service.launcher import MAX_AT_ONCE
from evo.serve.teams import presence
from evo.serve.teams.office import Desk, Office, last_change
from evo.serve.teams.service import TeamService

log = logging.getLogger(__name__)

MAX_STARTS = 3
"""In a row, of a job whose process dies."""
_PERIOD, _PERIODS = 0.5, 120
"""It also looks once a minute, since `evo resume` may have finished a job."""


class Foreman:
    """`leave` is called when no team is at work, and no job is live."""

    def __init__(self, service: TeamService, leave: Callable[[], None]) -> None:
        self._service, self._leave = service, leave
        self.dismissed = threading.Event()

    def work(self) -> None:
        """Until it is `dismissed`. It looks again when a file has changed or a job has ended."""
        while not self.dismissed.is_set():
            seen, live = last_change(), []
            try:
                live = self.look()
            except Exception:  # Such as a full disk, which may pass.
                log.exception("The foreman cannot go round the teams, and will try again.")
            for _ in range(_PERIODS):
                if self.dismissed.wait(_PERIOD) or last_change() != seen or not all(d.is_live for d in live):
                    break

    def look(self) -> list[Desk]:
        """Start the oldest queued job of each repository that has no live one. Gives those that were live."""
        desks = [desk for office in Office.all() for desk in office.jobs]
        live = [desk for desk in desks if desk.is_live]
        taken, working = {desk.card.repo for desk in live}, _at_work()
        for desk in sorted(desks, key=lambda desk: desk.card.created):
            if desk.office.name not in working or (card := desk.card).repo in taken or card.hold:
                continue
            if len(taken) < MAX_AT_ONCE and self._service.job(desk).status == "queued":
                self._start(desk)
                taken.add(card.repo)
        if not (taken or working):
            with presence.deciding():
                if not _at_work():
                    self.dismissed.set()
                    self._leave()
        return live

    def _start(self, desk: Desk) -> None:
        if (card := desk.card).starts >= MAX_STARTS:
            died = (
                self._service.launcher.failure(desk.run) or f"Its process died {MAX_STARTS} times in a row."
            )
            desk.note(hold="failed", error=card.error or died)
            return
        desk.note(starts=card.starts + 1, error=None)
        try:
            self._service.launch(desk)
        except EvoError as error:
            desk.note(error=str(error))


def _at_work() -> set[str]:
    names = set()
    for office in Office.all():
        with suppress(InputError):  # `evo team status` tells of damaged orders.
            names |= {office.name} if Office.find(office.name).orders.at_work else set()
    return names

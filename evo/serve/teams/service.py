"""The service, with the teams' jobs and runs."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from evo.core.errors import InputError
from evo.serve.service import Limits, RunInfo, Service, runs
from evo.serve.service.requests import Words
from evo.serve.service.shape import Request, Shape, Text
from evo.serve.teams import presence
from evo.serve.teams.office import Desk, Office

log = logging.getLogger(__name__)

WORK = "evo.serve.teams.work"
Status = Literal["queued", "running", "waiting", "stopped", "finished", "failed", "cancelled"]


class Wish(Request):
    """A job to give to a team."""

    text: Words = ""
    """By default it is to make the failing tests pass."""
    repo: Annotated[str, Field(max_length=4096)] | None = None
    """One of the team's `repos`. It is needed if there are several."""


class Job(Shape):
    """A wish, and what has become of it."""

    id: str
    wish: Text
    repo: Text
    created: Text
    status: Status
    """`waiting` is for a person. A `stopped` or `failed` job can be retried."""
    run: str | None
    branch: Text | None
    note: Text | None
    """The verdict, or the error."""


class TeamInfo(Shape):
    """A named team."""

    name: str
    at_work: bool
    """Whether its queued jobs get started."""
    repos: list[Text]
    jobs: list[Job]
    """The newest first."""


class TeamService(Service):
    """It changes the teams' files. The foreman, who may be in another process, acts on them."""

    def __init__(self, root: Path, home: Path, keys: Sequence[str] = ()) -> None:
        super().__init__(root, home, keys, more=lambda: [each.runs for each in Office.all()])
        self._warned: set[str] = set()

    def teams(self) -> list[TeamInfo]:
        """All of them, bar any whose orders cannot be read."""
        return list(self._readable())

    def team(self, name: str) -> TeamInfo:
        """How one team stands."""
        office = Office.find(name)
        jobs, repos = [self.job(each) for each in reversed(office.jobs)], list(office.orders.repos)
        return TeamInfo(name=office.name, at_work=_is_at_work(office), repos=repos, jobs=jobs)

    def wish(self, name: str, wish: Wish) -> Job:
        """Give a team a job. It waits until the team is at work."""
        office = Office.find(name)
        if not (repos := office.orders.repos):
            raise InputError(f"The team has no repository. In one, type: evo team add {office.name}")
        if (repo := wish.repo or (None if repos[1:] else repos[0])) is None or repo not in repos:
            raise InputError(f"Name one of the team's repositories: {', '.join(repos)}.")
        return self.job(office.post(wish.text.strip(), repo))

    def cancel(self, name: str, id_: str) -> Job:
        """Give a job up. Its run stops."""
        if self.job(desk := Office.find(name).job(id_)).status == "finished":
            raise InputError(f"Job {id_} has finished, so there is nothing to cancel.")
        desk.note(hold="cancelled", error=None)
        return self.job(desk)

    def retry(self, name: str, id_: str) -> Job:
        """Queue a stopped or failed job again. Its run goes on where it was."""
        if (status := self.job(desk := Office.find(name).job(id_)).status) not in ("stopped", "failed"):
            raise InputError(f"Job {id_} is {status}. Only a stopped or failed job can be retried.")
        desk.note(hold=None, error=None, starts=0)
        return self.job(desk)

    def stop(self, id_: str) -> RunInfo:
        """Ask a live run to stop. A job that a person stops stays so, unlike one that is killed."""
        if (desk := self._desk(id_)) and desk.is_live and not desk.card.hold:
            desk.note(hold="stopped")
        return super().stop(id_)

    def resume(self, id_: str, budget: Limits) -> RunInfo:
        """Continue a run. That of a job goes on in its repository, and hands in its patch."""
        if not (desk := self._desk(id_)):
            return super().resume(id_, budget)
        if not desk.office.orders.at_work:
            raise InputError(f"The run's team is resting. Type: evo team start {desk.office.name}")
        self.launch(desk, overrides=budget.overrides)
        return self.run(id_)

    def launch(self, desk: Desk, overrides: list[str] | None = None) -> None:
        """Start the worker of a job. `overrides` are those of a person who resumes it."""
        job = {"team": desk.office.name, "job": desk.id}
        self.launcher.launch(f"{WORK}:carry_out", Path(desk.card.repo), **job, overrides=overrides)

    def job(self, desk: Desk) -> Job:
        """How a job stands, by its run's journal if that can tell."""
        # Asked first, so that a job which is not live is never shown without its end.
        is_live, card = desk.is_live, desk.card
        digest = self.catalogue.digest(desk.run) if desk.has_begun else None
        ended = card.delivered is not None  # Also if its run was deleted, which must not buy it again.
        if digest:
            ended = digest.run["status"] == "finished" and (digest.winner or "") == card.delivered
        status: Status
        if is_live and card.hold != "cancelled":
            status = runs.row(desk.run, digest, is_live=True).status if digest else "running"
        elif ended or card.hold:
            status = card.hold if card.hold and not ended else "finished"
        else:
            status = "stopped" if digest and not _is_at_work(desk.office) else "queued"
        note = digest.verdict if digest and status == "finished" else None if is_live else card.error
        run = self.catalogue.add(desk.run) if digest else None
        return Job(**card.model_dump(), id=desk.id, status=status, run=run, note=note)

    def _desk(self, id_: str) -> Desk | None:
        folder = self.catalogue.folder(id_)
        offices = (each for each in Office.all() if each.runs == folder.parent)
        return next((desk for office in offices for desk in office.jobs if desk.run == folder), None)

    def _readable(self) -> Iterator[TeamInfo]:
        for office in Office.all():
            try:
                yield self.team(office.name)
            except InputError as error:
                if str(error) not in self._warned:  # The page asks again and again.
                    self._warned.add(str(error))
                    log.warning("%s", error)


def _is_at_work(office: Office) -> bool:
    return office.orders.at_work and presence.address() is not None

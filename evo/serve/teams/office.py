"""What a team keeps beside its charter: its orders, and a file for each job. Any process may change them."""

import json
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from evo import journal
from evo.core.errors import InputError, did_you_mean
from evo.experiment.files import write_whole
from evo.experiment.folder import CONFIG
from evo.experiment.places import read_text
from evo.experiment.team_folder import TeamFolder, teams_home
from evo.serve.service import NotFoundError
from evo.serve.service.shape import Request, explain
from evo.strategies.teamwork.staff import NAME, NAME_RULE

_BELL = ".changed"


class Orders(Request):
    """What a person has told a team."""

    repos: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    at_work: bool = False


class Card(Request):
    """A job, less all that its run's journal tells."""

    wish: str
    repo: str
    created: str
    hold: Literal["stopped", "failed", "cancelled"] | None = None
    """Why it is not to be started until a person says so."""
    error: str | None = None
    starts: int = 0
    """Since a process last left it in good order."""
    commit: str = ""
    base: str = ""
    source: str = ""
    """What was copied: the commit, its branch, and the task's folder."""
    delivered: str | None = None
    """The run's winner, once its patch is on `branch` or it is known to have none."""
    branch: str | None = None


_Kept = TypeVar("_Kept", Orders, Card)


class Office:
    """The files of the team `name`."""

    def __init__(self, name: str) -> None:
        if not re.fullmatch(NAME, name):
            raise InputError(f"{name[:60]!r} cannot name a team. {NAME_RULE}")
        self.name, self.folder = name.lower(), TeamFolder(name)
        self.runs = self.folder.path / "runs"
        self._orders, self._jobs = self.folder.path / "orders.json", self.folder.path / "jobs"

    @classmethod
    def all(cls) -> list["Office"]:
        """Those of all teams, by name."""
        names = (each.name for each in teams_home().glob("*") if each.is_dir())
        return [cls(name) for name in sorted(names) if re.fullmatch(NAME, name) and name.islower()]

    @classmethod
    def find(cls, name: str) -> "Office":
        """That of a team which exists, in a format that evo knows."""
        if name.lower() not in (known := [each.name for each in cls.all()]):
            hint = did_you_mean(name, known) or "Make it with: evo team add NAME"
            raise NotFoundError(f"There is no team {name[:60]!r}. {hint}")
        with (office := cls(name)).folder.held():
            return office

    @property
    def orders(self) -> Orders:
        """As they are now."""
        return _read(Orders, self._orders) if self._orders.exists() else Orders()

    def order(self, **changes: object) -> None:
        """Change some of the orders. The team is made if it is new."""
        with self.folder.held():
            _write(self._orders, self.orders.model_copy(update=changes))

    @property
    def jobs(self) -> list["Desk"]:
        """The oldest first."""
        names = (each.parent.name for each in self._jobs.glob("*/job.json"))
        return [Desk(self, name) for name in sorted(filter(str.isdecimal, names), key=int)]

    def job(self, id_: str) -> "Desk":
        """One of `jobs`."""
        for desk in self.jobs:
            if desk.id == id_:
                return desk
        raise NotFoundError(f"The team {self.name} has no job {id_[:40]!r}.")

    def post(self, wish: str, repo: str) -> "Desk":
        """A new job."""
        with self.folder.held():
            taken = [each.name.rpartition("-")[2] for each in (*self._jobs.glob("*"), *self.runs.glob("*"))]
            desk = Desk(self, str(1 + max(map(int, filter(str.isdecimal, taken)), default=0)))
            desk.path.mkdir(parents=True)
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            _write(desk.file, Card(wish=wish, repo=repo, created=now))
        return desk


@dataclass(frozen=True)
class Desk:
    """The files of one job."""

    office: Office
    id: str

    @property
    def path(self) -> Path:
        """Its folder."""
        return self.office.folder.path / "jobs" / self.id

    @property
    def file(self) -> Path:
        """Where its card is."""
        return self.path / "job.json"

    @property
    def copy(self) -> Path:
        """Holds the code that its run works on."""
        return self.path / "task"

    @property
    def lock(self) -> Path:
        """Its worker holds this, also before and after the run."""
        return self.path / "lock"

    @property
    def run(self) -> Path:
        """Its run's folder."""
        return self.office.runs / f"{self.office.name}-{self.id}"

    @property
    def has_begun(self) -> bool:
        """Whether there is a run to resume."""
        with suppress(OSError):
            return (self.run / journal.FILE_NAME).stat().st_size > 0 and (self.run / CONFIG).exists()
        return False

    @property
    def is_live(self) -> bool:
        """Whether any process is at work on it."""
        return journal.is_locked(self.lock) or journal.is_held(self.run)

    @property
    def card(self) -> Card:
        """As it is now. A damaged one is a failed job, so that it holds up no other."""
        try:
            return _read(Card, self.file)
        except InputError as error:
            return Card(wish="", repo="", created="", hold="failed", error=str(error))

    def note(self, **changes: object) -> None:
        """Change some of the card."""
        with self.office.folder.held():
            _write(self.file, _read(Card, self.file).model_copy(update=changes))


def last_change() -> bytes:
    """Differs after each change to any team's orders or jobs."""
    with suppress(OSError):
        return (teams_home() / _BELL).read_bytes()
    return b""


def _read(kind: type[_Kept], file: Path) -> _Kept:
    try:
        return kind.model_validate(json.loads(read_text(file)))
    except ValueError as error:
        cause = explain(error.errors()) if isinstance(error, ValidationError) else f"{error}."
        raise InputError(f"{file} is damaged: {cause} Mend it, or delete it.") from None


def _write(file: Path, kept: Orders | Card) -> None:
    write_whole(file, json.dumps(kept.model_dump(), indent=1).encode())
    with suppress(OSError):  # It only saves time.
        (teams_home() / _BELL).write_text(uuid.uuid4().hex)

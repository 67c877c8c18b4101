"""Finding and starting the one server of all teams. It is there for as long as it holds its lock."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from evo.core.errors import EvoError
from evo.experiment.team_folder import teams_home
from evo.journal import is_locked
from evo.serve.teams.office import Office

LOCK, ADDRESS, LOG = "lock", "address", "log"
_SECONDS_TO_START = 120


def place(name: str = "") -> Path:
    """One of the server's files, or their folder."""
    return teams_home() / ".server" / name


def address() -> str | None:
    """The page's, with its token, if the server is there."""
    with suppress(OSError):
        return place(ADDRESS).read_text("utf-8") if is_locked(place(LOCK)) else None
    return None


@contextmanager
def deciding() -> Iterator[None]:
    """So that no team is set to work just as the server leaves for want of one."""
    place().mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(place("deciding")):
        yield


def set_to_work(office: Office, port: int) -> str:
    """Have the team work, start the server unless it is there, and give its address."""
    with deciding():
        was_at_work = office.orders.at_work
        office.order(at_work=True)
        try:
            return address() or _start(port)
        except EvoError:
            office.order(at_work=was_at_work)
            raise


def _start(port: int) -> str:
    place(ADDRESS).unlink(missing_ok=True)
    with place(LOG).open("wb") as log:
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "evo.serve.teams.server", str(port)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | {"EVO_DATA_HOME": str(teams_home().parent)},  # Workers have other folders.
            start_new_session=True,
        )
    deadline = time.monotonic() + _SECONDS_TO_START
    while not (found := address()):
        if server.poll() is not None or time.monotonic() > deadline:
            server.kill()
            said = place(LOG).read_text("utf-8", "replace")[-2000:].strip()
            raise EvoError(f"The teams' server did not start. {said}")
        time.sleep(0.1)
    return found

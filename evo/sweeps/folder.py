"""A sweep's folder: claiming it, keeping its roster, and looking at its runs."""

import json
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from evo import journal
from evo.analysis.result import Result, Spent, Summary
from evo.core.errors import InputError
from evo.experiment.files import write_whole
from evo.journal import roster
from evo.journal.records import CUT_SHORT
from evo.journal.roster import Job, Roster, read_roster

_LOCK = ".lock"
_RESULT = TypeAdapter(Result)


def sweep_id(root: Path) -> str:
    """The id of the sweep in `root`, or a new one if the folder is empty or holds only runs."""
    if known := read_roster(root):
        return known.id
    if not all(map(_is_ours, root.glob("*"))):
        raise InputError(f"out: {root} holds other files. Name a new or an empty folder.")
    return uuid.uuid4().hex


def _is_ours(path: Path) -> bool:
    """A report and a .gitignore may be the user's own, unless a sweep has left its lock beside them."""
    left_by_a_sweep = (path.parent / _LOCK).exists() and path.name.startswith((".", "report"))
    return left_by_a_sweep or (path / journal.FILE_NAME).exists()


@contextmanager
def claimed(root: Path) -> Iterator[None]:
    """Two processes on one sweep could each spend its whole cap."""
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(root / _LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another process is running {root}. Wait for it, or stop it.") from None
    except OSError as error:
        raise InputError(f"out: cannot write to {root}: {error.strerror}.") from None
    with lock:
        yield


def write_roster(root: Path, identifier: str, jobs: Iterable[Job]) -> None:
    """Replace sweep.json. Like a run, a sweep inside a task's repository must stay out of its snapshots."""
    write_whole(root / roster.FILE_NAME, json.dumps(asdict(Roster(identifier, tuple(jobs)))).encode())
    write_whole(root / ".gitignore", b"*\n")


def finished(run: Path) -> Result | None:
    """The result in the folder `run`, if it needs nothing more. Its long journal is not read."""
    with suppress(OSError, ValueError, TypeError):
        result = _RESULT.validate_python(json.loads((run / "result.json").read_bytes()) | {"folder": run})
        if result.stop_reason not in CUT_SHORT and (run / "report.md").exists():
            return result
    return None


def spent(run: Path) -> Spent | None:
    """What the run in the folder `run` has cost so far; `None` if it has not begun."""
    if not (run / journal.FILE_NAME).exists():
        return None
    summary = Summary(run)
    with suppress(InputError):  # A damaged journal fails its own job.
        summary.read()
    return summary.spent

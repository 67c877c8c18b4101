"""A sweep's roster: the jobs that it was last asked for, also those that never got a journal."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from evo.core.errors import InputError

FILE_NAME = "sweep.json"
FORMAT = 1


@dataclass(frozen=True)
class Job:
    """One run of a sweep. `task` to `identity` are as in the `Header` of its journal."""

    folder: str
    """The name of its folder, beside the roster. It may not exist."""
    task: str
    strategy: str
    models: str
    seed: int
    identity: dict[str, Any]
    """Without the `task.*` hashes, if the task could not be read."""
    budget: dict[str, float | None]
    error: str | None = None
    """Why its last attempt failed."""


@dataclass(frozen=True)
class Roster:
    """What sweep.json holds."""

    id: str
    """Tells this sweep from any other."""
    jobs: tuple[Job, ...]
    format: int = FORMAT


def read_roster(root: Path) -> Roster | None:
    """The roster of the sweep in `root`; `None` if there is none."""
    path = root / FILE_NAME
    if not path.exists():
        return None
    try:
        roster = TypeAdapter(Roster).validate_python(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        raise InputError(
            f"{path} is damaged, or not evo's. Move it away, and start the sweep again."
        ) from None
    if roster.format != FORMAT:
        raise InputError(f"{path} is not in sweep format {FORMAT}. Upgrade evo to open it.")
    return roster

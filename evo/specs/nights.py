"""A night: one pass of `evo auto` over the specs. Its folder holds its runs and its decisions."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from evo import journal
from evo.analysis.result import Summary
from evo.core.errors import InputError
from evo.experiment.files import write_whole
from evo.journal import Ledger
from evo.journal.ratchet import Approach, Spike
from evo.specs.spec import Spec

DECISIONS = "decisions.json"
REMEMBERED = 50
"""So many of a spec's latest failed approaches are carried over."""

State = Literal["done", "met", "failed", "unproven", "broken", "blocked", "malformed", "refused", "waiting"]
GOOD: tuple[State, ...] = ("done", "met")
SETTLED: tuple[State, ...] = (*GOOD, "failed", "unproven", "broken")
"""These stand for the rest of the night. Deciding one again, on later code, would buy its run again."""


@dataclass(frozen=True)
class Decision:
    """What came of one spec."""

    spec: str
    version: str
    state: State
    reason: str
    run: str | None = None
    """The name of its run's folder, in the night's."""
    commit: str | None = None
    """The commit on which it was found to be met."""
    written_tests: tuple[str, ...] = ()


@dataclass
class Night:
    """It goes on, whenever the command is typed again, until it is `finished`."""

    folder: Path
    decisions: dict[str, Decision] = field(default_factory=dict)
    finished: bool = False

    @classmethod
    def open(cls, root: Path) -> "Night":
        """The last night beneath `root` if it is not finished, or else the next."""
        last = max(_numbers(root), default=1)
        night = cls(root / str(last))
        if (file := night.folder / DECISIONS).exists():
            try:
                stored = json.loads(file.read_bytes())
                decisions = TypeAdapter(list[Decision]).validate_python(stored["decisions"])
                night = cls(night.folder, {each.spec: each for each in decisions}, stored["finished"])
            except (OSError, ValueError, KeyError, TypeError):
                raise InputError(f"{file} is damaged. Delete it to go on.") from None
        night = cls(root / str(last + 1)) if night.finished else night
        try:
            night.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"out: cannot write to {root}: {error.strerror}.") from None
        write_whole(night.folder / ".gitignore", b"*\n")
        return night

    def save(self) -> None:
        """Write the decisions down."""
        stored = {"finished": self.finished, "decisions": list(map(asdict, self.decisions.values()))}
        write_whole(self.folder / DECISIONS, f"{json.dumps(stored, indent=2)}\n".encode())

    def ledgers(self) -> dict[str, Ledger]:
        """What each of its runs has spent, by name; also one that was killed, or whose spec has changed."""
        folders = (file.parent for file in self.folder.glob(f"*/{journal.FILE_NAME}"))
        return {folder.name: Summary(folder).read().ledger for folder in folders}

    def failed_before(self, spec: Spec) -> list[Approach]:
        """The approaches to `spec` that failed in earlier nights, from the journals of their runs."""
        root = self.folder.parent
        earlier = [root / str(each) for each in _numbers(root) if each < int(self.folder.name)]
        files = (
            file for each in earlier for file in sorted(each.glob(f"{stem(spec)}-*/{journal.FILE_NAME}"))
        )
        spikes = (entry.parse(Spike) for file in files for entry in journal.read(file.parent, Spike))
        return list(dict.fromkeys(each.approach for each in spikes if each.fate == "failed"))[-REMEMBERED:]


def stem(spec: Spec) -> str:
    """How the names of a spec's runs begin."""
    return f"{re.sub(r'[^a-z0-9]+', '-', spec.name).strip('-')[:60] or 'spec'}-{spec.version}"


def _numbers(root: Path) -> list[int]:
    return sorted(int(each.name) for each in root.glob("*") if re.fullmatch(r"[1-9]\d{0,5}", each.name))

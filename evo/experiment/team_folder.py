"""A named team's folder: its charter and its agents' memories, which a person may edit."""

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from evo.core.candidate import printable
from evo.core.errors import InputError
from evo.experiment.files import write_whole
from evo.experiment.places import read_text
from evo.journal.team import Briefing, Remembered
from evo.prompts.templating import blanked

log = logging.getLogger(__name__)

FORMAT = 1
MAX_CHARTER, MAX_OWN_NOTES = 6000, 2000
"""In characters, of what a person writes."""
KEPT_LINES, LONGEST_LINE = 12, 240
"""Of what evo writes into one memory."""
_MARK = "[evo] "
_BLANK_CHARTER = (
    "<!-- How this team works: its conventions, and what it must never do. Every agent reads it. -->\n"
)


def teams_home() -> Path:
    """The folder that has one for each named team."""
    return Path(os.environ.get("EVO_DATA_HOME") or user_data_path("evo")).resolve() / "teams"


class TeamFolder:
    """The folder of the team `name`, which `Team` has checked. It is made on first use."""

    def __init__(self, name: str) -> None:
        self.path = teams_home() / name.lower()

    def read(self, agents: Iterable[str]) -> Briefing:
        """The charter, without its comments, and the memories of `agents`."""
        with self.held():
            file = _named(self.path, "charter.md")
            charter = re.sub(r"<!--.*?-->", "", _text(file), flags=re.DOTALL).strip()
            _check_length(file, charter, MAX_CHARTER)
            memories = {agent: self._recall(agent) for agent in agents}
        log.info("The team's charter and memories are in %s", self.path)
        return Briefing(charter, {agent: text for agent, text in memories.items() if text})

    def remember(self, lessons: Sequence[Remembered]) -> None:
        """Add `lessons` to the memories as they are now. The oldest of evo's own lines make room."""
        with self.held():
            for agent in dict.fromkeys(each.agent for each in lessons):
                file = self._memory(agent)
                new = dict.fromkeys(_line(each.line) for each in lessons if each.agent == agent)
                lines = _bounded([*(each for each in _text(file).splitlines() if each not in new), *new])
                write_whole(file, "".join(f"{each}\n" for each in lines).encode())

    def _recall(self, agent: str) -> str:
        file = self._memory(agent)
        lines = _bounded(_text(file).splitlines())
        _check_length(file, "\n".join(each for each in lines if not each.startswith(_MARK)), MAX_OWN_NOTES)
        return "\n".join(each.removeprefix(_MARK)[:MAX_OWN_NOTES] for each in lines).strip()

    def _memory(self, agent: str) -> Path:
        # A workflow of the user's may assign a ticket to any name.
        return _named(self.path / "memory", re.sub(r"[^a-z0-9_-]", "_", agent.lower())[:40] + ".txt")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Makes or checks the folder, and keeps other writers out of it."""
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(self.path / ".lock"):
                self._open()
                yield
        except OSError as error:
            raise InputError(
                f"Cannot use {self.path}: {error.strerror}. Name another place with EVO_DATA_HOME."
            ) from None

    def _open(self) -> None:
        if not (about := self.path / "team.json").exists():
            if not _named(self.path, "charter.md").exists():
                write_whole(self.path / "charter.md", _BLANK_CHARTER.encode())
            write_whole(about, json.dumps({"format": FORMAT}).encode())
        try:
            found = json.loads(read_text(about))["format"]
        except (ValueError, TypeError, KeyError):
            raise InputError(f"{about} is damaged. Delete it: nothing else is lost by that.") from None
        if found != FORMAT:
            raise InputError(f"{self.path} is not in team format {FORMAT}. Upgrade evo to use it.")
        (self.path / "memory").mkdir(exist_ok=True)


def _named(folder: Path, name: str) -> Path:
    """The file `name` in any letter case. One that a person has put beside evo's own comes first."""
    return min((each for each in folder.iterdir() if each.name.lower() == name), default=folder / name)


def _text(file: Path) -> str:
    return read_text(file) if file.exists() else ""


def _check_length(file: Path, text: str, most: int) -> None:
    if len(text) > most:
        raise InputError(f"{file} has {len(text):,} characters of yours, and may have {most:,}. Shorten it.")


def _line(text: str) -> str:
    words = " ".join("".join(c if c.isprintable() else " " for c in blanked(printable(text))).split())
    return _MARK + words[:LONGEST_LINE].rstrip()


def _bounded(lines: list[str]) -> list[str]:
    oldest = set([index for index, each in enumerate(lines) if each.startswith(_MARK)][:-KEPT_LINES])
    return [each for index, each in enumerate(lines) if index not in oldest]

"""A finished run as a person meets it: its finalists, and the one that they picked."""

import json
import uuid
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from evo import journal
from evo.analysis.result import BY_HAND, Result, Spent, Summary
from evo.branches.patching import read_patch
from evo.branches.repository import Repository
from evo.core.candidate import decode
from evo.core.errors import InputError
from evo.core.paths import resolved
from evo.core.task import Task
from evo.experiment.folder import CONFIG, read_config, require_own
from evo.experiment.plan import RUNS
from evo.experiment.settings import Config
from evo.journal import Entry, Journal
from evo.journal.debates import Adjourned
from evo.journal.records import Ending, Finalist, Header, Minimised, Rating
from evo.repo import bundled_tasks, load_task

T = TypeVar("T")

DESKS = "evo-work"
"""The folder, in git's own, that has one for each planned branch: its PLAN.md to edit, and its task."""


@dataclass(frozen=True)
class Pick:
    """A person chose this finalist. The last one holds."""

    candidate: str


@dataclass(frozen=True)
class Source:
    """The task of which `evo work` gave this run a copy. The copy goes with its branch."""

    task: str

    @classmethod
    def of(cls, config: Config) -> "Source":
        """That of a run whose `config` has yet to be given its copy."""
        return cls(str(resolved(config["task"])))


_USUAL: tuple[type, ...] = (Header, Adjourned, Ending, Pick, Source, Minimised, Rating)
"""The few lines of a journal that most callers need. One pass finds them all, and parses no other."""


@dataclass(frozen=True)
class StoredRun:
    """A run that has ended."""

    id: str
    result: Result
    config: Config
    _entries: dict[type, list[Entry]] = field(repr=False, compare=False)
    """Of the kinds that have been read."""

    @classmethod
    def at(cls, folder: Path) -> "StoredRun":
        """The run in `folder`, to be acted on."""
        require_own((run := cls.read(folder)).folder)
        return run

    @classmethod
    def read(cls, folder: Path) -> "StoredRun":
        """The run in `folder`, which may be somebody else's, to be looked at."""
        config = read_config(folder := resolved(folder))
        found = list(journal.read_on(folder, 0, *map(journal.opening, _USUAL)))
        entries = {kind: [entry for entry, _ in found if entry.holds(kind)] for kind in _USUAL}
        if not (result := _published(folder, found) or Summary(folder).read().result):
            raise InputError(f"The run in {folder} has not ended. Wait for it, or type: evo resume {folder}")
        return cls(entries[Header][0].parse(Header).id, result, config, entries)

    @classmethod
    def find(cls, folder: Path | None) -> "StoredRun":
        """That run; or the last search of this repository in runs/, here or above. Outside one, any last."""
        if folder:
            return cls.at(folder)
        here = Path.cwd()
        places, homes = [here], [Path(here.anchor)]
        with suppress(InputError):
            repo = Repository.around(here)
            places += [each for each in here.parents if each.is_relative_to(repo.top)]
            homes = [repo.top, repo.common / DESKS]
        configs = [file for place in places for file in (place / RUNS).glob(f"*/{CONFIG}")]
        # Every start of a run writes its config, and no pick or grade does.
        for file in sorted(configs, key=lambda file: -file.stat().st_mtime_ns):
            try:
                config = read_config(file.parent)
            except InputError:
                continue
            ours = any(map(Path(config.get("task", "")).is_relative_to, homes))
            if ours and not config.get("plan", {}).get("only"):
                return cls.at(file.parent)
        raise InputError(
            f"{RUNS}/ has no run of this repository. Name a run's folder, or type: evo run task=."
        )

    @property
    def folder(self) -> Path:
        """Where it is."""
        return self.result.folder

    @cached_property
    def task(self) -> Task:
        """Its task as that is now. For a run of `evo work`, that is the user's and not its copy."""
        if sources := self.records(Source):
            return user_task(self.config | {"task": sources[-1].task})
        if DESKS in Path(self.config["task"]).parts[-4:-1]:
            raise InputError(
                f"{self.folder} is a run of evo work, which has yet to commit it. Type: evo work"
            )
        return user_task(self.config)

    def records(self, kind: type[T]) -> list[T]:
        """Its records of one kind."""
        if kind not in self._entries:
            self._entries[kind] = list(journal.read(self.folder, kind))
        return [entry.parse(kind) for entry in self._entries[kind]]

    def note(self, *records: object) -> None:
        """Add what a person said to its journal."""
        with closing(Journal(self.folder)) as opened:
            for record in records:
                opened.append(BY_HAND, uuid.uuid4().hex, record)
                self._entries.pop(type(record), None)

    @property
    def finalists(self) -> tuple[Finalist, ...]:
        """The patch that it handed in, and those that did as well."""
        result = self.result
        if not (result.finalists and (self.folder / "best.patch").is_file() and result.patch):
            raise InputError(f"The run in {self.folder} has no patch. {result.verdict}")
        return result.finalists

    @property
    def chosen(self) -> Finalist:
        """The finalist that a person picked last, or else the one that was handed in."""
        by_id = {each.id: each for each in self.finalists}
        picks = [by_id[pick.candidate] for pick in self.records(Pick) if pick.candidate in by_id]
        return picks[-1] if picks else self.finalists[0]

    def pick(self, number: int) -> None:
        """Make a finalist, counted from 1, the one that goes on a branch."""
        if not 1 <= number <= len(self.finalists):
            raise InputError(f"There is no finalist {number}. Pick one from 1 to {len(self.finalists)}.")
        self.note(Pick(self.finalists[number - 1].id))

    def patch_of(self, finalist: Finalist) -> Path:
        """The file of a finalist's patch."""
        is_best = finalist.id == self.result.best.id
        return self.folder / ("best.patch" if is_best else f"finalists/{finalist.id}.patch")

    def diff_of(self, finalist: Finalist) -> str:
        """The text of that file."""
        return decode(read_patch(self.patch_of(finalist)))

    def ratings_of(self, finalist: Finalist) -> list[str]:
        """A line for each reviewer of a finalist, or of the patch from which it was minimised."""
        larger = [each.winner for each in self.records(Minimised) if each.smallest == finalist.id]
        given = self.records(Rating)
        last = {
            each.reviewer: each for id_ in (*larger, finalist.id) for each in given if each.candidate == id_
        }
        return [f"{reviewer}: {_in_words(each)}" for reviewer, each in last.items()]

    @property
    def verdict(self) -> str:
        """What is known of the chosen patch. The last check and the hidden grade were of the best alone."""
        if self.chosen.id == self.result.best.id:
            return self.result.verdict
        best = self.result.best
        tests = f"{best.tests_passed} of {best.tests_total} tests passed in the search"
        note = " The tests of the goal are model-written." if self.result.written_tests else ""
        return f"Picked in review{'' if self.result.solved else ', and not solved'}: {tests}.{note}"


def _published(folder: Path, found: Sequence[tuple[Entry, int]]) -> Result | None:
    """The result, if result.json is of the journal's last ending. That spares adding up every call."""
    summary, end = Summary(folder), 0
    for entry, at in found:
        summary(entry)
        end = at if entry.holds(Ending) else end
    if (result := summary.result) and all(each.place == BY_HAND for each, _ in journal.read_on(folder, end)):
        with suppress(OSError, ValueError, TypeError, KeyError):
            spent = TypeAdapter(Spent).validate_python(
                json.loads((folder / "result.json").read_bytes())["spent"]
            )
            return replace(result, spent=spent) if spent.seconds == result.spent.seconds else None
    return None


def _in_words(rating: Rating) -> str:
    return ", ".join(f"{name} {value:.0%}" for name, value in rating.ratings.items()) or "abstained"


def user_task(config: Config) -> Task:
    """The task of a config, unless it is one of evo's own."""
    if config["task"] in bundled_tasks():
        raise InputError(
            f"{config['task']} is a bundled challenge, and has no repository of yours to hold a branch. "
            "In your own repository, use task=."
        )
    return load_task(config["task"], goal=config["goal"], test=config["test"])

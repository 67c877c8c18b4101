"""A run's code, rebuilt from its folder: its repository, and the work of its head and of its tickets."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from evo import edits, journal, sandbox
from evo.core.candidate import Candidate
from evo.core.errors import InputError, did_you_mean
from evo.evaluation import Site, prepare
from evo.evaluation.toolchain import require_consent
from evo.experiment.folder import read_config, require_own
from evo.experiment.plan import RUNS
from evo.experiment.settings import Config
from evo.journal.records import Header
from evo.journal.team import history
from evo.repo import Snapshot, import_patch, load_task, scratch_folder
from evo.serve.service.warm import in_thread, on_another_loop


@dataclass(frozen=True)
class Stored:
    """What a run's folder says of it."""

    folder: Path
    config: Config
    header: Header

    @classmethod
    def at(cls, folder: Path) -> "Stored":
        """The run in `folder`, if it is the user's own."""
        require_own(folder := folder.resolve())
        config = read_config(folder)
        if (first := next(journal.read(folder), None)) is None:
            raise InputError(f"The run in {folder} has not begun. Try again in a moment.")
        return cls(folder, config, first.parse(Header))

    @property
    def key(self) -> tuple[Path, str]:
        """Tells it from a copy, and from another run that takes its place."""
        return self.folder, self.header.id


@asynccontextmanager
async def rebuild(stored: Stored) -> AsyncIterator["Rebuilt"]:
    """Raises `InputError` if the task is gone, or its repository is not what the run saw."""
    stack = ExitStack()
    try:
        yield await in_thread(lambda: Rebuilt(stored, stack.enter_context(scratch_folder())))
    finally:
        await in_thread(stack.close)


class Rebuilt:
    """A private snapshot of a run's repository. All but `site` blocks."""

    def __init__(self, stored: Stored, scratch: Path) -> None:
        folder, config, header = stored.folder, stored.config, stored.header
        self._folder, self._config, self._header = folder, config, header
        self._scratch = scratch
        self._patches: dict[Path, tuple[object, Candidate]] = {}
        self._site: Site | None = None
        self._preparing = asyncio.Lock()
        outputs = [folder, Path(RUNS).resolve(), *(each for each in folder.parents if each.name == RUNS)]
        try:
            self._task = load_task(config["task"], goal=config["goal"], test=config["test"])
        except InputError as error:
            raise InputError(
                f"The run's files cannot be rebuilt, because its task is gone or damaged.\n{error}"
            ) from None
        self.snapshot = Snapshot(self._task.repo, scratch / "snapshot", leave_out=outputs)
        if self.snapshot.digest != header.identity.get("task.repo"):
            raise InputError(
                f"{self._task.repo} has changed since the run read it, so the run's files cannot be rebuilt. "
                "Put it back as it was, or start a new run."
            )

    def work(self, ticket: str | None) -> Candidate:
        """The repository with the work of `ticket`, or with the head, and with any model-written tests."""
        moves = history(self._folder) if self._header.strategy == "team" or ticket is not None else []
        latest = {move.order.id: move.work for move in moves}
        if ticket is not None and ticket not in latest:
            raise InputError(f"The run has no ticket {ticket[:40]!r}. {did_you_mean(ticket[:40], latest)}")
        if not (moves and moves[-1].work):
            if ticket is not None:
                raise InputError(f"The journal does not hold the files of {ticket}. Look at the run's head.")
            return self._handed_in()
        wanted = moves[-1].head if ticket is None else latest[ticket] or ""
        base = Candidate(self.snapshot).changed(moves[0].tests)
        hunks = next(move.hunks[wanted] for move in moves if wanted in move.hunks)
        return base.changed(edits.unpack(base, hunks).changes)

    async def site(self) -> Site:
        """Its toolchain and its sandbox, found once."""
        async with self._preparing:
            self._site = self._site or await on_another_loop(self._prepare())
            return self._site

    async def _prepare(self) -> Site:
        require_consent(self._task, asked := self._config["sandbox"])
        if self._task.through:  # Its container is the sandbox.
            kind: sandbox.Kind = "none"
        elif asked == "none":
            kind = await sandbox.choose(self._scratch)
        else:
            kind = await sandbox.insist("a run that has sandbox=none", self._scratch)
        return await prepare(self._task, self.snapshot, kind, self._folder, self._scratch)

    def _handed_in(self) -> Candidate:
        if (found := self._patch(self._folder / "best.patch")) is None:
            start = self._config["start"] and self._patch(Path(self._config["start"]))
            found = start or Candidate(self.snapshot)
            if found.id != self._header.identity.get("task.start"):
                raise InputError(f"The run's start, {self._config['start']}, has changed. Put it back.")
        tests = self._patch(self._folder / "tests.patch")
        return found.changed(tests.changes) if tests else found

    def _patch(self, file: Path) -> Candidate | None:
        if not file.is_file():
            return None
        stamp = (status := file.stat()).st_ino, status.st_ctime_ns
        if file not in self._patches or self._patches[file][0] != stamp:
            try:
                self._patches[file] = stamp, import_patch(self.snapshot, file)
            except InputError as error:
                raise InputError(str(error).removeprefix("start: ")) from None
        return self._patches[file][1]

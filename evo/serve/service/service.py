"""The service. Its calls block, bar `follow`, and any thread may make them."""

import asyncio
import threading
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from pathlib import Path

from evo import journal
from evo.analysis.digest import Digest
from evo.branches import applying
from evo.branches.runs import StoredRun
from evo.core.errors import InputError
from evo.experiment.folder import require_own
from evo.experiment.inbox import Inbox
from evo.experiment.overrides import from_command_line
from evo.serve.service import candidates, comparison, options, patches, runs, talk, updates
from evo.serve.service.catalogue import Catalogue, NotFoundError, id_of
from evo.serve.service.launcher import WORKER, Launcher
from evo.serve.service.requests import Limits, Reply, RunRequest
from evo.serve.service.runs import RunInfo, RunRow
from evo.serve.service.shape import Shape, Text
from evo.serve.service.updates import Update

_PERIOD = 0.25
"""The least seconds between two looks at a live run."""


class Listing(Shape):
    """The runs, and by id the name of each folder that holds some."""

    runs: list[RunRow]
    folders: dict[str, Text]


class Service:
    """Shows the runs beneath `root`, and starts others as `evo run` would in the folder `home`.

    `keys` are the user's own for each new run. `more` gives further folders to show.
    """

    def __init__(
        self, root: Path, home: Path, keys: Sequence[str] = (), more: Callable[[], Iterable[Path]] = tuple
    ) -> None:
        self.root, self.home = root.resolve(), home.resolve()
        self.launcher = Launcher()
        self.catalogue = Catalogue(lambda: [self.root, *more(), *self.launcher.folders])
        self._keys = [from_command_line(each) for each in keys]
        self._answering = threading.Lock()

    def options(self) -> options.Options:
        """What a new run can be given."""
        return options.options(str(self.home), self._keys)

    def own_task(self) -> str | None:
        """For a request that means the user's own code: `.`, unless their keys or evo.yaml name a task."""
        return None if options.names_a_task(self._keys) else "."

    def runs(self) -> Listing:
        """All the runs."""
        found = self.catalogue.scan()
        rows = [self._row(at, each) for at, each in found.items()]
        above = sorted({each.parent for each in found})
        return Listing(runs=rows, folders={id_of(at): self._name(at) for at in above})

    def run(self, id_: str) -> RunInfo:
        """How one run stands."""
        folder = self.catalogue.folder(id_)
        # Asked first, so that a run which is not live is never shown without its end.
        is_live, failure = self._is_live(folder), self.launcher.failure(folder)
        if (folder / journal.FILE_NAME).exists():
            digest = self.catalogue.digest(folder)
        elif failure or is_live:
            digest = Digest({"status": "failed"})
        else:
            digest = self._unbegun(folder)
        warnings = self.launcher.warnings(folder)
        return runs.info(folder, digest, is_live=is_live, failure=failure, warnings=warnings)

    def require(self, id_: str) -> None:
        """Raise `NotFoundError` if there is no such run, or no longer. It reads no journal."""
        if not (self.catalogue.folder(id_) / journal.FILE_NAME).exists():
            self.run(id_)

    def start(self, request: RunRequest) -> RunInfo:
        """Start a run. As with `evo run`, the same request leads to the same run."""
        overrides = request.overrides(self._keys, self.home)
        folder = self.launcher.launch(f"{WORKER}:start", self.home, overrides=overrides)
        return self.run(self.catalogue.add(folder))

    def resume(self, id_: str, budget: Limits) -> RunInfo:
        """Continue a run, with a raised budget if one is given."""
        folder = str(self._begun(id_))
        self.launcher.launch(f"{WORKER}:resume", self.home, folder=folder, overrides=budget.overrides)
        return self.run(id_)

    def stop(self, id_: str) -> RunInfo:
        """Ask a live run to stop, whoever started it. It saves all that it has, and can be resumed."""
        if journal.is_held(folder := self._own(id_)):
            Inbox(folder).ask_to_stop()
        return self.run(id_)

    def answer(self, id_: str, reply: Reply) -> RunInfo:
        """Answer a run's question. A stopped run finds the answer when it is resumed."""
        with self._answering:  # Or the second of two answers would replace the first.
            folder, question = self._own(id_), self.run(id_).question
            if question is None or question.key != reply.key:
                raise InputError("That question is no longer open. Look at the run again.")
            Inbox(folder).leave(question.key, reply.words(about_a_merge=bool(question.ticket)))
        return self.run(id_)

    async def follow(
        self, id_: str, cursor: str | None = None, *, candidates: bool = False
    ) -> AsyncGenerator[Update, None]:
        """What comes after `cursor`, until the run is no longer live; with `candidates`, those too."""
        folder = await asyncio.to_thread(self.catalogue.folder, id_)
        shown: RunInfo | None = None

        def look() -> tuple[Update, bool]:
            is_live = self._is_live(folder)
            update, is_all = updates.next_update(folder, cursor, candidates=candidates)
            is_quick = self.catalogue.is_at_hand(folder)  # If not, the figures come last, and alone.
            is_all = is_all and (is_quick or update.cursor == cursor)
            now = self.run(id_) if is_all or (is_quick and not shown) else shown
            if is_all and is_live and now and not now.is_live:  # It has ended meanwhile.
                return look()
            return update.model_copy(update={"run": now}), is_all

        while True:
            began = time.monotonic()
            update, is_all = await asyncio.to_thread(look)
            if update.cursor != cursor or update.run != shown:
                yield update
            cursor, shown = update.cursor, update.run
            if is_all and not (shown and shown.is_live):
                return
            await asyncio.sleep(max(_PERIOD, 3 * (time.monotonic() - began)) if is_all else 0)

    def candidate(self, id_: str, index: int) -> candidates.CandidateInfo:
        """One proposal's diff, prompt, reply, tests and votes."""
        return candidates.candidate(self._begun(id_), index)

    def talk(self, id_: str) -> talk.Talk:
        """A run's plan, debate and board."""
        return talk.talk(self._begun(id_))

    def compare(self, ids: Sequence[str]) -> comparison.Comparison:
        """The tables and curves of some runs, or of all runs in some folders; by default of all."""
        wanted = set(ids)
        found = {
            at: each
            for at, each in self.catalogue.scan().items()
            if not wanted or wanted & {id_of(at), id_of(at.parent)}
        }
        if not found:
            raise NotFoundError("There are no such runs.")
        return comparison.compare(found)

    def finalists(self, id_: str) -> list[patches.Finalist]:
        """The patches of a run that has ended."""
        return patches.finalists(self._begun(id_))

    def pick(self, id_: str, number: int) -> None:
        """Choose the finalist that `patch` and `apply` take."""
        StoredRun.at(self._begun(id_)).pick(number)

    def patch(self, id_: str) -> bytes:
        """The chosen patch, for `git apply`."""
        return patches.patch(self._begun(id_))

    def changes(self, id_: str) -> list[patches.Change]:
        """The chosen patch as each file's old and new text."""
        return patches.changes(self._begun(id_))

    def apply(self, id_: str) -> str:
        """Put the chosen patch on a branch, as `evo apply` does, and return the branch's name."""
        return applying.apply(StoredRun.at(self._begun(id_))).name

    def close(self) -> None:
        """Stop the runs that it has started. They can be resumed."""
        self.launcher.close()

    def _is_live(self, folder: Path) -> bool:
        return self.launcher.is_running(folder) or journal.is_held(folder)

    def _row(self, folder: Path, digest: Digest) -> RunRow:
        is_live = self._is_live(folder)
        if not is_live and digest.run["status"] == "unfinished":  # It may have ended since the scan.
            digest = self.catalogue.digest(folder)
        return runs.row(folder, digest, is_live=is_live, failure=self.launcher.failure(folder))

    def _unbegun(self, folder: Path) -> Digest:
        if not (digest := self.catalogue.unbegun(folder)):
            raise NotFoundError(f"The run in {folder} is gone: it was refused, moved or deleted.")
        return digest

    def _own(self, id_: str) -> Path:
        require_own(folder := self.catalogue.folder(id_))
        return folder

    def _begun(self, id_: str) -> Path:
        if not ((folder := self.catalogue.folder(id_)) / journal.FILE_NAME).exists():
            self.run(id_)
            raise NotFoundError(f"The run in {folder} has not begun.")
        return folder

    def _name(self, folder: Path) -> str:
        return str(folder.relative_to(self.home) if folder.is_relative_to(self.home) else folder)

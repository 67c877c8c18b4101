"""The work of a run or of one ticket, rebuilt from the run's folder: its files, and a shell among them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from evo import edits
from evo.core.candidate import Candidate, encode, printable
from evo.core.errors import EvoError, InputError
from evo.evaluation import Bench, Site
from evo.repo import Snapshot
from evo.serve.service.rebuilding import Rebuilt, Stored, rebuild
from evo.serve.service.warm import Warm, in_thread

T = TypeVar("T")

SECONDS = 60
MAX_COMMAND, MAX_OUTPUT, MAX_TEXT = 10_000, 100_000, 1_000_000
MAX_SHELLS, IDLE_SECONDS = 4, 1800


@dataclass(frozen=True)
class FileEntry:
    """A file of a workspace, or one that its work has deleted."""

    path: str
    changed: bool
    """Against the task's repository."""


@dataclass(frozen=True)
class FileView:
    """One file as the work leaves it. What a shell command wrote is not part of that."""

    path: str
    text: str | None
    """`None` if it is binary, deleted, or over `MAX_TEXT` bytes."""
    diff: str
    """Against the task's repository; empty if it is unchanged."""


@dataclass(frozen=True)
class Output:
    """The end of a shell command."""

    status: int | None
    """`None` if it was stopped after `SECONDS`."""
    text: str
    """Its stdout and stderr as they came, less the middle if that is over `MAX_OUTPUT` characters."""
    seconds: float


class Workspaces:
    """`folder` is a run's, live or ended, and is only read. `ticket` is `None` for the run's head."""

    def __init__(self) -> None:
        self._shells = Warm[_Shell](MAX_SHELLS, IDLE_SECONDS)
        self._runs = Warm[Rebuilt](2 * MAX_SHELLS, IDLE_SECONDS)  # Each shell holds on to its run.
        self._calls: set[asyncio.Task[Any]] = set()
        self._closed = False

    async def files(self, folder: Path, ticket: str | None) -> list[FileEntry]:
        """All its files, by path."""
        return await self._call(self._read(folder, ticket, _listing))

    async def file(self, folder: Path, ticket: str | None, path: str) -> FileView:
        """One of `files`. Any other `path` raises `InputError`."""
        return await self._call(self._read(folder, ticket, partial(_view, path)))

    async def shell(self, folder: Path, ticket: str | None, command: str) -> Output:
        """Run `command` in a sandboxed copy, which keeps what is written there until the work changes."""
        if len(command) > MAX_COMMAND:
            raise InputError(f"The command is over the limit of {MAX_COMMAND:,} characters. Shorten it.")
        if "\0" in command or command.encode(errors="ignore").decode() != command:
            raise InputError("The command holds a character that is not text. Type it again.")
        return await self._call(self._shell(folder, ticket, command))

    async def close(self) -> None:
        """End the commands under way, and delete every workspace."""
        self._closed = True
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        await self._shells.close()
        await self._runs.close()

    async def _call(self, work: Coroutine[Any, Any, T]) -> T:
        self._calls.add(call := asyncio.create_task(work))
        call.add_done_callback(self._calls.discard)
        if self._closed:
            call.cancel()
        try:
            return await call
        except asyncio.CancelledError:
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise
            raise EvoError("The server is closing. Start it again.") from None

    async def _read(self, folder: Path, ticket: str | None, reading: Callable[[Snapshot, Candidate], T]) -> T:
        async with self._run(await in_thread(partial(Stored.at, folder))) as run:
            return await in_thread(lambda: reading(run.snapshot, run.work(ticket)))

    async def _shell(self, folder: Path, ticket: str | None, command: str) -> Output:
        stored = await in_thread(partial(Stored.at, folder))
        async with self._run(stored) as run:
            await in_thread(partial(run.work, ticket))  # So that a mistyped ticket takes no shell's room.
        async with self._shells.use((stored.key, ticket), partial(self._open_shell, stored)) as shell:
            return await shell.run(ticket, command)

    def _run(self, stored: Stored) -> AbstractAsyncContextManager[Rebuilt]:
        return self._runs.use(stored.key, partial(rebuild, stored))

    @asynccontextmanager
    async def _open_shell(self, stored: Stored) -> AsyncIterator["_Shell"]:
        async with self._run(stored) as run:
            shell = _Shell(run, await run.site())
            try:
                yield shell
            finally:
                await shell.clear()


class _Shell:
    """A bench that takes one command at a time, and is made anew when its work has changed."""

    def __init__(self, run: Rebuilt, site: Site) -> None:
        self._run, self._site = run, site
        self._turn = asyncio.Lock()
        self._bench: Bench | None = None
        self._holds: str | None = None

    async def run(self, ticket: str | None, command: str) -> Output:
        async with self._turn:
            if (work := await in_thread(partial(self._run.work, ticket))).id != self._holds:
                await self.clear()
                await in_thread(partial(self._check_out, work))
            assert self._bench
            done = await self._bench.box.run(["sh", "-c", f"exec 2>&1; {command}"], timeout=SECONDS)
        note = f"\n[stopped at the limit of {done.exceeded}]" if done.exceeded not in (None, "time") else ""
        status = None if done.exceeded == "time" else done.status
        return Output(status, _cut(done.output, MAX_OUTPUT) + note, done.seconds)

    async def clear(self) -> None:
        bench, self._bench, self._holds = self._bench, None, None
        if bench:
            await bench.close()

    def _check_out(self, work: Candidate) -> None:
        self._bench = Bench(self._site, fresh=True)
        self._bench.checkout(work.changes)
        self._holds = work.id


def _listing(snapshot: Snapshot, work: Candidate) -> list[FileEntry]:
    return [FileEntry(printable(path), path in work.changes) for path in sorted({*snapshot, *work.changes})]


def _view(shown: str, snapshot: Snapshot, work: Candidate) -> FileView:
    if not (path := next((each for each in (*work.changes, *snapshot) if printable(each) == shown), "")):
        raise InputError(f"The workspace has no file {shown[:200]!r}. Name one that it lists.")
    if path in work.changes:
        diff = edits.diff(Candidate(snapshot), Candidate(snapshot, {path: work.changes[path]}))
        size = len(encode(work.get(path, "")))
    else:
        diff, size = "", snapshot.sizes[path]
    text = work.get(path) if size <= MAX_TEXT else None
    return FileView(shown, None if text is None or "\0" in text else printable(text), _cut(diff, MAX_TEXT))


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[cut: {len(text) - most:,} characters]\n{text[-most // 2 :]}"

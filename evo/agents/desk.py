"""Desks: where an agent's program works. Each is a worktree and a home, in a sandbox with the network."""

import asyncio
import os
import re
import shlex
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from evo.agents.access import Access
from evo.agents.pipes import Pipes, piped
from evo.core.candidate import Changes, encode
from evo.evaluation.bench import Site
from evo.evaluation.toolchain.privacy import fit_to_read
from evo.repo.worktree import PrivateCopy, Worktree
from evo.sandbox import Box, Finished, Kind, Limits, Profile, discard

TEST_COMMAND = "run-tests"
"""On an agent's PATH: the task's test command, in the environment that the judge gives it."""

_FOR_ITS_SHELL = re.compile(r"PATH|EVO_PYTHON(PATH)?|(CARGO|RUSTUP|JAVA)_HOME|CARGO_TARGET_DIR|GO(MOD)?CACHE")
"""Of the tests' variables. The others could upset the agent's own Python or node, or redirect its calls."""
_LIMITS = Limits(memory_mb=32768, output_mb=64)


@dataclass(frozen=True)
class Desk:
    """One turn's place of work. Each command gets a sandbox of its own, and leaves no process behind."""

    tree: Worktree
    kind: Kind
    profile: Profile
    attended: bool
    """Whether a person may be asked something, which `ci=true` rules out."""

    @property
    def root(self) -> Path:
        """The worktree, which is every command's working folder."""
        return self.tree.root

    def leave(self, name: str, text: str) -> Path:
        """A new file outside the worktree that the agent can read."""
        file = Path(tempfile.mkdtemp(dir=self.profile.scratch), name)
        file.write_bytes(encode(text))
        return file

    async def run(
        self, argv: Sequence[str], *, timeout: float, stdin: str = "", env: Mapping[str, str] = {}
    ) -> Finished:
        """Run a command to its end."""
        fed = ["sh", "-c", 'exec "$@" <"$0"', str(self.leave("stdin", stdin)), *argv] if stdin else argv
        box = Box(self.kind, self.profile)
        try:
            return await box.run(fed, timeout=timeout, env=env)
        finally:
            await box.close()

    @asynccontextmanager
    async def talk(self, argv: Sequence[str], *, timeout: float) -> AsyncIterator[Pipes]:
        """Start a command, and give its standard input and output. It ends with the block."""
        folder = Path(tempfile.mkdtemp(dir=self.profile.scratch))
        async with piped(folder, lambda prefix: self.run([*prefix, *argv], timeout=timeout)) as pipes:
            yield pipes


class Desks:
    """Sets up the desks of one run."""

    def __init__(self, site: Site, *, attended: bool) -> None:
        self._site = site
        self._attended = attended
        store = Path(tempfile.mkdtemp(prefix="objects-", dir=site.scratch))
        self._copy = PrivateCopy(store, site.source, site.links, site.snapshot)

    @property
    def can_test(self) -> bool:
        """Whether a desk has `TEST_COMMAND`. Tests that run in a container are out of its reach."""
        return not self._site.toolchain.through

    @asynccontextmanager
    async def open(self, changes: Changes, access: Access) -> AsyncIterator[Desk]:
        """A desk whose worktree holds `changes`, for a program that needs `access`."""
        folder = Path(tempfile.mkdtemp(prefix="desk-", dir=self._site.scratch))
        setting_up = asyncio.ensure_future(asyncio.to_thread(self._set_up, folder, changes, access))
        try:
            yield await asyncio.shield(setting_up)
        finally:
            await asyncio.wait([setting_up])  # A thread cannot be stopped.
            await asyncio.to_thread(discard, folder)

    def _set_up(self, folder: Path, changes: Changes, access: Access) -> Desk:
        site, tools, scratch = self._site, self._site.toolchain, folder / "scratch"
        tree = self._copy.worktree(folder, changes)
        (scratch / "bin").mkdir(parents=True)
        env = {"PATH": os.environ.get("PATH", os.defpath)}
        if self.can_test:
            of_tests = tools.env(tree.root, scratch)
            _write_script(scratch / "bin" / TEST_COMMAND, tools.test, of_tests)
            env = {name: value for name, value in of_tests.items() if _FOR_ITS_SHELL.fullmatch(name)}
            env |= {"EVO_DESK": "1", "PATH": f"{scratch / 'bin'}{os.pathsep}{env['PATH']}"}
        env |= access.move_in(scratch / "home")
        own = fit_to_read(access.folders, site.task.trees)
        readable = (*tools.readable, *site.links.values(), self._copy.objects, *own)
        hidden = (*site.hidden, *tools.withheld)
        profile = Profile(tree.root, scratch, readable, hidden, env, network=True, limits=_LIMITS)
        return Desk(tree, site.sandbox, profile, self._attended)


def _write_script(file: Path, command: str, env: Mapping[str, str]) -> None:
    exports = "".join(f"export {shlex.quote(f'{name}={value}')}\n" for name, value in env.items())
    file.write_bytes(encode(f"#!/bin/sh\n{exports}{command}\n"))
    file.chmod(0o755)

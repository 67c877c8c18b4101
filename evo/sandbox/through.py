"""A box whose runs go through a command of the task's, such as a container engine. See docs/tasks.md."""

import asyncio
import math
import os
import shutil
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from evo.sandbox.box import Box
from evo.sandbox.connection import SandboxError
from evo.sandbox.environment import for_engines, ordinary
from evo.sandbox.inside import FOLDER
from evo.sandbox.inside.disk import discard
from evo.sandbox.profile import Finished, Kind, Profile

_GRACE = 10
"""Seconds that the far side gets to end its work, before the engine's client is killed."""


class BoxThrough(Box):
    """Each run is one call of `profile.through`. Arguments and variables name paths as the far side does."""

    def __init__(
        self, kind: Kind, profile: Profile, *, python: Path | None = None, preload: Sequence[str] = ()
    ) -> None:
        super().__init__(kind, profile, python=python, preload=preload)
        assert profile.through
        self._through = profile.through
        path = os.pathsep.join([ordinary()["PATH"], sysconfig.get_path("scripts")])
        self._host = Box(kind, replace(profile, env={**for_engines(), "PATH": path}, through=None))
        self._carried = profile.scratch.resolve() / "evo"

    @property
    def on_host(self) -> Box:
        return self._host

    async def run(self, argv: Sequence[str], *, timeout: float, env: Mapping[str, str] = {}) -> Finished:
        """Raises `SandboxError` if the engine fails, so that no outage is taken for a failing test."""
        variables = [f"{name}={value}" for name, value in {**self.profile.env, **env}.items()]
        words = [word.replace(str(self._through.carried), str(self._carried)) for word in [*variables, *argv]]
        ended = False
        try:
            finished, ended = await self._call(["env", *words], timeout)
        finally:
            if not ended:
                # The client is gone. This call outlasts the work that it left, and hands back its files.
                with suppress(SandboxError):
                    await self._call(["sleep", "2"], _GRACE)
        if not (ended or finished.exceeded):
            cause = finished.output[-1500:].strip() or f"It ended with status {finished.status}."
            raise SandboxError(f"The `through` command failed. {cause}")
        return finished

    async def run_module(
        self, module: str, args: Sequence[str], *, timeout: float, env: Mapping[str, str] = {}
    ) -> Finished:
        """Nothing stays warm on the far side."""
        return await self.run([str(self._python), "-m", module, *args], timeout=timeout, env=env)

    async def pause(
        self, module: str, args: Sequence[str], *, timeout: float, env: Mapping[str, str]
    ) -> None:
        """Nor does anything pause there."""

    async def close(self) -> None:
        await self._host.close()

    async def _call(self, argv: Sequence[str], timeout: float) -> tuple[Finished, bool]:
        """How the engine's client ended, and whether the far side had cleared up by then."""
        root, scratch = str(self.profile.root.resolve()), str(self._carried.parent)
        engine = [
            word.replace("{repo}", root).replace("{scratch}", scratch) for word in self._through.command
        ]
        with self._leased() as lease:
            script = ["sh", str(self._carried / "through.sh"), str(lease.parent), str(math.ceil(timeout) + 1)]
            loop = asyncio.get_running_loop()
            expiry = loop.call_later(timeout, discard, lease)
            try:
                finished = await self._host.run([*engine, *script, *argv], timeout=timeout + _GRACE)
            finally:
                expiry.cancel()
            if not lease.with_name("started").exists():  # The engine's own delay is not the candidate's.
                finished = replace(finished, exceeded=None)
            elif finished.status and loop.time() >= expiry.when():
                finished = replace(finished, exceeded="time")
            return finished, lease.with_name("ended").exists()

    @contextmanager
    def _leased(self) -> Iterator[Path]:
        """A file without which a run ends. evo's own files are copied anew, as runs can write them."""
        try:
            discard(self._carried)
            shutil.copytree(
                self._through.carried, self._carried, ignore=shutil.ignore_patterns("__pycache__")
            )
            shutil.copy(FOLDER / "through.sh", self._carried)
            lease = Path(tempfile.mkdtemp(prefix="run-", dir=self._carried.parent), "lease")
            lease.touch()
        except OSError as error:
            raise SandboxError(f"Cannot prepare a run of the `through` command: {error}.") from error
        try:
            yield lease
        finally:
            with suppress(OSError):
                discard(lease.parent)

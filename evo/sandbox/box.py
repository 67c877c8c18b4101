"""A sandbox as its callers see it: hand it a command, and get back how it ended."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from evo.sandbox.connection import Connection, SandboxError
from evo.sandbox.inside import How, Request
from evo.sandbox.profile import Finished, Kind, Profile


class Box:
    """A long-lived sandbox that does one run at a time. Give each worker its own, and `close` it.

    `python` is the interpreter of `run_module`, by default evo's own, and `preload` names the modules that
    it imports once for all runs. A failure of the sandbox itself raises `SandboxError`; the next call
    starts afresh, as it does after a call was cancelled.
    """

    def __init__(
        self, kind: Kind, profile: Profile, *, python: Path | None = None, preload: Sequence[str] = ()
    ) -> None:
        self.kind = kind
        self.profile = profile
        self._python = Path(python or sys.executable).absolute()
        self._preload = tuple(preload)
        self._connection: Connection | None = None
        self._pausing: Connection | None = None
        self._busy = False

    @property
    def on_host(self) -> "Box":
        """A box on the same workspace that has evo's own programs, even if this one runs in an image."""
        return self

    async def run(self, argv: Sequence[str], *, timeout: float, env: Mapping[str, str] = {}) -> Finished:
        """Run `argv` in a fresh process, with no shell. A missing program is status 127."""
        return await self._ask(_request("run", argv, timeout, env))

    async def run_module(
        self, module: str, args: Sequence[str], *, timeout: float, env: Mapping[str, str] = {}
    ) -> Finished:
        """Do what `python -m module args` does, in a fork of the warm interpreter.

        Where a fork would behave otherwise, as when the workspace has its own copy of a preloaded module,
        the run gets a fresh interpreter.
        """
        return await self._ask(_request("module", [module, *args], timeout, env))

    async def pause(
        self, module: str, args: Sequence[str], *, timeout: float, env: Mapping[str, str]
    ) -> None:
        """Run a module in the sandbox's server until it calls ``sys.pause()``. Only the kernel limits it.

        Sets `paused`, unless the module ends first, or holds what forks cannot have for themselves.
        """
        await self.close()
        with suppress(SandboxError):
            await self._ask(_request("pause", [module, *args], timeout, env))
            self._pausing = self._connection

    @property
    def paused(self) -> bool:
        """Whether there is a module to `resume`."""
        return self._pausing is not None and self._pausing is self._connection and not self._pausing.stale()

    async def resume(self, *, timeout: float, env: Mapping[str, str] = {}) -> Finished:
        """Let ``sys.pause()`` return in a new fork, with `env` added to its environment."""
        return await self._ask(_request("resume", [], timeout, env))

    async def close(self) -> None:
        """End the sandbox's processes and remove its temporary files."""
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    async def _ask(self, request: Request) -> Finished:
        if self._busy:
            raise RuntimeError("A Box does one run at a time. Give each worker its own.")
        self._busy = True
        try:
            if self._connection and self._connection.stale():
                await self.close()
            if not self._connection:
                self._connection = Connection(self.kind, self.profile, self._python, self._preload)
            return await self._connection.ask(request)
        except BaseException:
            await self.close()
            raise
        finally:
            self._busy = False


def _request(how: How, args: Sequence[str], timeout: float, env: Mapping[str, str]) -> Request:
    if isinstance(args, str):
        raise TypeError(f"A command runs with no shell, so give it as a list of words, not as {args!r}.")
    return Request(how=how, args=list(map(os.fspath, args)), timeout=timeout, env=dict(env))

"""A sandbox as its callers see it: hand it a command, and get back how it ended."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from evo.sandbox.connection import Connection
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
        self._busy = False

    async def run(self, argv: Sequence[str], *, timeout: float, env: Mapping[str, str] = {}) -> Finished:
        """Run `argv` in a fresh process, with no shell. A missing program is status 127."""
        return await self._ask(None, argv, timeout, env)

    async def run_module(
        self, module: str, args: Sequence[str], *, timeout: float, env: Mapping[str, str] = {}
    ) -> Finished:
        """Do what `python -m module args` does, in a fork of the warm interpreter.

        Where a fork would behave otherwise, as when the workspace has its own copy of a preloaded module,
        the run gets a fresh interpreter.
        """
        return await self._ask(module, args, timeout, env)

    async def close(self) -> None:
        """End the sandbox's processes and remove its temporary files."""
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    async def _ask(
        self, module: str | None, args: Sequence[str], timeout: float, env: Mapping[str, str]
    ) -> Finished:
        if self._busy:
            raise RuntimeError("A Box does one run at a time. Give each worker its own.")
        self._busy = True
        try:
            if self._connection and self._connection.stale():
                await self.close()
            if not self._connection:
                self._connection = Connection(self.kind, self.profile, self._python, self._preload)
            return await self._connection.ask(module, args, timeout, env)
        except BaseException:
            await self.close()
            raise
        finally:
            self._busy = False

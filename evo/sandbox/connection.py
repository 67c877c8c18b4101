"""The host's end of one sandbox server: starts it, talks to it, and ends it."""

import asyncio
import json
import os
import secrets
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from evo.core.errors import MachineryError
from evo.sandbox.environment import environment, ordinary
from evo.sandbox.inside import REPLY, Plan, Request, command
from evo.sandbox.profile import Finished, Kind, Profile
from evo.sandbox.view import view

_GRACE = 120
"""Seconds that a server may take beyond a run's time-out: to start, to preload and to clear up."""


class SandboxError(MachineryError):
    """A sandbox, or the workspace in it, failed."""


class Connection:
    """A running server. It uses plain sockets, so it is tied to no one event loop."""

    def __init__(self, kind: Kind, profile: Profile, python: Path, preload: Sequence[str]) -> None:
        self._name = f"The sandbox ({kind}, with {python})"
        self._folders = (profile.root, profile.scratch)
        try:
            for folder in self._folders:
                folder.mkdir(parents=True, exist_ok=True)
            self._inodes = [folder.stat().st_ino for folder in self._folders]
            # The guardian makes this folder, so that no kill can leave it with nobody to remove it.
            self._private = f"{os.path.realpath(tempfile.gettempdir())}/evo-box-{secrets.token_hex(6)}"
            self._start(kind, profile, python, preload)
        except OSError as error:
            raise SandboxError(f"{self._name} cannot start: {error}") from error

    def _start(self, kind: Kind, profile: Profile, python: Path, preload: Sequence[str]) -> None:
        plan = Plan(
            kind=kind,
            python=str(python),
            preload=list(preload),
            root=str(profile.root.resolve()),
            scratch=str(profile.scratch.resolve()),
            private=self._private,
            env=environment(kind, profile, self._private),
            view=view(profile, python, self._private),
            network=profile.network,
            limits=asdict(profile.limits),
        )
        self._channel, theirs = socket.socketpair()
        self._channel.setblocking(False)
        with theirs:
            self._guardian = subprocess.Popen(
                [sys.executable, "-I", "-S", *command("guardian", theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd="/",
                env=ordinary(),
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for evo to handle.
            )
        # The guardian and the server that it starts each read the plan for themselves.
        self._unsent = _line(plan)
        assert self._guardian.stdin
        self._guardian.stdin.write(self._unsent)
        self._guardian.stdin.flush()

    def stale(self) -> bool:
        """Whether the host has replaced a folder, which the server knows by its inode and not by its name."""
        with suppress(FileNotFoundError):
            return self._inodes != [folder.stat().st_ino for folder in self._folders]
        return True

    async def ask(self, request: Request) -> Finished:
        """Have the server do one run."""
        message, self._unsent = self._unsent + _line(request), b""
        try:
            async with asyncio.timeout(request["timeout"] + _GRACE):
                await asyncio.get_running_loop().sock_sendall(self._channel, message)
                sizes = struct.unpack(REPLY, await self._receive(struct.calcsize(REPLY)))
                ending, stdout, stderr = [(await self._receive(n)).decode(errors="replace") for n in sizes]
        except OSError as error:
            cause = await self.close() or "it was killed, or did not answer"
            raise SandboxError(f"{self._name} failed: {cause}") from error
        # Output reaches prompts, which must not depend on a random name.
        output = (stdout + stderr).replace(self._private, "/tmp/evo-box")
        return Finished(output=output, stdout=stdout, **json.loads(ending))

    async def _receive(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            chunk = await asyncio.get_running_loop().sock_recv(self._channel, min(size - len(data), 1 << 18))
            if not chunk:
                raise ConnectionResetError
            data += chunk
        return data

    async def close(self) -> str:
        """End the server and all that it started. Returns the last line that it wrote, if it failed."""
        if self._channel.fileno() < 0:
            return ""
        self._channel.close()
        log, _ = await asyncio.to_thread(self._guardian.communicate, b"stop")
        return log.decode(errors="replace").strip().rpartition("\n")[2]


def _line(message: Plan | Request) -> bytes:
    return json.dumps(message).encode() + b"\n"

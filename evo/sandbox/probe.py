"""Finds the strongest kind of sandbox that works on this host, by trying to get out of each."""

import socket
import sys
import tempfile
from pathlib import Path

from evo.core.errors import InputError, MachineryError
from evo.sandbox.box import Box
from evo.sandbox.profile import Kind, Profile

_ATTEMPTS = """\
import _socket, sys

def works(attempt, *args):
    try:
        attempt(*args)
    except OSError:
        return False
    return True

def connect(port):
    _socket.socket().connect(("127.0.0.1", port))

def serve():
    listener = _socket.socket()
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    connect(listener.getsockname()[1])

canary, port = sys.argv[1], int(sys.argv[2])
allowed = [works(open, "own", "w"), works(serve)]
forbidden = [works(open, canary), works(open, canary, "a"), works(connect, port)]
print(all(allowed) and not any(forbidden))
"""
_proven: set[Kind] = set()
"""A sweep's runs share a process. Should such a kind fail after all, its boxes raise, and run nothing."""


async def choose(scratch: Path | None = None) -> Kind:
    """The strongest kind that proves itself here, or "none". The proof takes a real sandbox."""
    kinds: tuple[Kind, ...] = ("namespaces", "landlock")
    for kind in kinds:
        if await holds(kind, scratch):
            return kind
    return "none"


async def insist(waiver: str, scratch: Path | None = None) -> Kind:
    """As `choose`, but where no kind works it raises `InputError`, and names the `waiver` to type."""
    if (kind := await choose(scratch)) == "none":
        raise InputError(
            "No sandbox works on this machine, so code that is not yours would run with your own rights. "
            f"Use Linux with user namespaces or Landlock, or accept that risk with {waiver}."
        )
    return kind


async def holds(kind: Kind, scratch: Path | None = None) -> bool:
    """Whether a run of this kind can do ordinary work, yet reaches neither a file nor a port of the host."""
    if sys.platform != "linux":
        return False
    if kind not in _proven and await _proves_itself(kind, scratch):
        _proven.add(kind)
    return kind in _proven


async def _proves_itself(kind: Kind, scratch: Path | None) -> bool:
    with (
        tempfile.TemporaryDirectory(prefix="evo-probe-", dir=scratch) as name,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        canary, root = Path(name, "canary"), Path(name, "root")
        canary.touch()
        root.mkdir()
        (root / "attempts.py").write_text(_ATTEMPTS)
        box = Box(kind, Profile(root=root, scratch=root))
        try:
            run = await box.run_module("attempts", [str(canary), str(listener.getsockname()[1])], timeout=30)
        except MachineryError:
            return False
        finally:
            await box.close()
    return run.stdout == "True\n"

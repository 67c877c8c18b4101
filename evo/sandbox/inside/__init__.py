"""The sandbox's own processes, and the messages that evo sends them.

    evo ─ guardian ─ server ─ run

The guardian stays outside the confinement, starts the server within it, and clears up when evo or the server
ends. The server runs in the task's interpreter, and forks once for each run.

So this package is loaded apart from evo: it uses the standard library alone, and works from Python 3.8.
"""

from __future__ import annotations

from pathlib import Path
from typing import Literal, TypedDict

FOLDER = Path(__file__).resolve().parent
MB = 1 << 20
TEMPORARY = ("/tmp", "/dev/shm")
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")

How = Literal["run", "module", "pause", "resume"]
"""The ways to run something, each with its method in `Box`."""

REPLY = "!QQQ"
"""A reply starts with the sizes of its parts: how the run ended, as JSON, then its stdout and its stderr."""

_LOADER = """\
import sys
from importlib import import_module, util
spec = util.spec_from_file_location("_evo_sandbox", sys.argv[1])
sys.modules[spec.name] = util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
import_module(spec.name + "." + sys.argv[2]).main(int(sys.argv[3]))
"""


class View(TypedDict):
    """The host's files as a run sees them."""

    access: dict[str, str]
    """Real paths, each with "read", "write" or "hidden" for all beneath it. The rest is hidden."""
    links: dict[str, str]
    """The symbolic links that lead to those paths, with their targets."""


class Plan(TypedDict):
    """All that is fixed for the life of a server."""

    kind: str
    python: str
    preload: list[str]
    root: str
    scratch: str
    private: str
    env: dict[str, str]
    view: View
    network: bool
    limits: dict[str, int]


class Request(TypedDict):
    """One run."""

    how: How
    args: list[str]
    timeout: float
    env: dict[str, str]


def command(module: str, channel: int) -> list[str]:
    """The arguments that make an interpreter call `main(channel)` in a module of this package."""
    return ["-c", _LOADER, str(FOLDER / "__init__.py"), module, str(channel)]

"""Makes a fork of an interpreter that has imported modules ahead behave like `python -m`."""

from __future__ import annotations

import atexit
import gc
import io
import os
import runpy
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from . import Plan
from .linux import libc

_READ_AT_START = ("PYTHON", "LD_", "DYLD_", "LC_", "LANG", "TZ")
_BUFFERED = frozenset({io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom})


class Interpreter:
    """This interpreter, once it has preloaded. It must have started without `PYTHONPATH`."""

    def __init__(self, plan: Plan) -> None:
        self._root = plan["root"]
        self._settings = _settings(plan["env"])
        self._installed = [entry for entry in sys.path if entry]
        self._head = [self._root] if "" in sys.path else []  # PYTHONSAFEPATH leaves the working folder out.
        sys.path[:] = [entry for entry in self._path(plan["env"]) if not self._in_workspace(entry)]
        gc.disable()  # Imports leave next to no garbage, and looking for it takes a tenth of their time.
        for name in plan["preload"]:
            with suppress(Exception, SystemExit):
                import_module(name)
        _flush([sys.stdout, sys.stderr])
        for name in [name for name in sys.modules if name.partition(".")[0] == __package__]:
            del sys.modules[name]
        self._taken = {*sys.modules, "sitecustomize", "usercustomize"} - {"__main__"}
        # An editable install can lead into the workspace with no entry on the path.
        files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
        self._holds_workspace = any(self._in_workspace(file) for file in files if isinstance(file, str))
        gc.freeze()
        gc.enable()

    def suits(self, env: dict[str, str]) -> bool:
        """Whether a fork would do what a fresh interpreter with this environment does."""
        if self._holds_workspace or _settings(env) != self._settings:
            return False
        return not any(self._shadows(entry) for entry in self._path(env) if entry not in sys.path)

    def run(self, argv: list[str], env: dict[str, str]) -> NoReturn:
        """Turn this process into `python -m argv`, up to its exit."""
        module, *args = argv
        for name, value in env.items():
            if os.environ.get(name) != value:
                os.environ[name] = value
        sys.path[:] = self._path(env)
        sys.argv[:] = ["-m", *args]
        sys.modules["__main__"] = ModuleType("__main__")
        if "numpy.random" in sys.modules:  # Unlike `random`, it does not seed itself again in a fork.
            sys.modules["numpy.random"].seed()
        _leave(_status_of(module))

    def _path(self, env: dict[str, str]) -> list[str]:
        given = env["PYTHONPATH"].split(os.pathsep) if env.get("PYTHONPATH") else []
        absolute = [os.path.normpath(Path(self._root, entry)) for entry in given]
        return [*self._head, *dict.fromkeys(absolute + self._installed)]

    def _in_workspace(self, path: str) -> bool:
        real = os.path.realpath(path) + os.sep
        venv = os.path.realpath(sys.prefix) + os.sep
        in_own_venv = real.startswith(venv) and venv.startswith(self._root + os.sep)
        return real.startswith(self._root + os.sep) and not in_own_venv

    def _shadows(self, entry: str) -> bool:
        with suppress(OSError):
            names = self._taken.intersection(name.partition(".")[0] for name in os.listdir(entry))  # noqa: PTH208
            return any(getattr(PathFinder.find_spec(name, [entry]), "origin", None) for name in names)
        return False


def _settings(env: dict[str, str]) -> dict[str, str]:
    return {name: env[name] for name in env if name.startswith(_READ_AT_START) and name != "PYTHONPATH"}


def _status_of(module: str) -> int:
    try:
        runpy._run_module_as_main(module)  # type: ignore[attr-defined]  # What `-m` itself calls.
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return (leaving.code or 0) & 0xFF
        print(leaving.code, file=sys.stderr)
        return 1
    except BaseException as error:
        below = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(below), below)
        return 1
    return 0


def _leave(status: int) -> NoReturn:
    """Exit as an interpreter does, but without taking the modules apart, which would copy all their pages."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    opened = [thing for thing in gc.get_objects() if type(thing) in _BUFFERED]
    _flush([sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__, *opened])
    libc.fflush(None)
    os._exit(status)


def _flush(streams: list[object]) -> None:
    for stream in streams:
        with suppress(Exception):
            stream.flush()  # type: ignore[attr-defined]

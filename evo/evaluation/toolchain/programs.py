"""Finds the programs that a task's commands run, and the folders that those need."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from evo.core.errors import InputError
from evo.evaluation.toolchain.commands import read
from evo.evaluation.toolchain.interpreter import INSIDE, Interpreter

_USUAL = ("node", "npm", "npx", "cargo", "rustc", "cc", "go", "java", "make")
_BUILT_IN = {"cd", "exit", "export", "set", "exec", "if", "for", "while", "until", "case", "eval", "command",
             "ulimit", "umask", "unset", "trap", "source"}  # fmt: skip
_PROGRAM = re.compile(r"\s*(?:\w+=[^\s'\"$]*\s+)*(\w[\w.+-]*)(?:\s|$)")
_HOMES = {"CARGO_HOME": ".cargo", "RUSTUP_HOME": ".rustup", "GOMODCACHE": "go/pkg/mod"}


def search_path(python: Interpreter | None, own: str | None) -> str:
    """A PATH on which the task's interpreter comes first, and evo's programs stand in for missing ones."""
    is_venv = python and (python.executable.parent.parent / "pyvenv.cfg").is_file()
    venv = [python.executable.parent] if python and is_venv else []
    ruff = Path(find_ruff_bin()).parent
    # A system folder must not move ahead of the user's own node or compiler.
    evos = [ruff] if sys.prefix != sys.base_prefix else []
    host = (own or os.environ.get("PATH", os.defpath)).split(os.pathsep)
    return os.pathsep.join(dict.fromkeys(map(str, [INSIDE / "bin", *venv, *evos, *filter(None, host), ruff])))


def require(key: str, command: str | None, path: str, root: Path) -> None:
    """Raise `InputError` if the first program of `command` is not installed."""
    program = _PROGRAM.match(command or "")
    if not program or program[1] in _BUILT_IN or program[1] == "py.test":
        return
    folders = [root / folder for folder in [*path.split(os.pathsep), "node_modules/.bin"]]
    if not shutil.which(program[1], path=os.pathsep.join(map(str, folders))):
        raise InputError(
            f"The {key} command `{command}` needs {program[1]}, which is not installed. "
            f"Install it and put it on PATH, or change `{key}`."
        )


def homes() -> dict[str, str]:
    """Where toolchains keep their files, which they cannot work out from the box's private HOME."""
    found = {name: Path(os.environ.get(name) or Path.home() / usual) for name, usual in _HOMES.items()}
    chosen = {name: os.environ[name] for name in ("RUSTUP_TOOLCHAIN", "JAVA_HOME") if name in os.environ}
    return {**{name: str(folder) for name, folder in found.items() if folder.is_dir()}, **chosen}


def folders(path: str, commands: Iterable[str], variables: Mapping[str, str]) -> Iterator[Path]:
    """The folders on `path`, and the installations of the usual toolchains and of the commands' programs."""
    yield from map(Path, path.split(os.pathsep))
    # These hold programs, but also the user's data and credentials.
    mixed = {Path.home() / ".local", Path(variables.get("CARGO_HOME", "/"))}
    names = [*_USUAL, *(program[1] for command in commands if (program := _PROGRAM.match(command)))]
    for found in filter(None, (shutil.which(name, path=path) for name in names)):
        folder = Path(found).resolve().parent
        yield folder.parent if folder.name == "bin" and folder.parent not in mixed else folder
    yield from (
        Path(variables[name]) for name in ("RUSTUP_HOME", "GOMODCACHE", "JAVA_HOME") if name in variables
    )
    if cargo := variables.get("CARGO_HOME"):
        yield from (Path(cargo, name) for name in ("bin", "registry", "git"))
        settings = (Path(cargo, name) for name in ("config.toml", "config"))
        yield from (file for file in settings if "token" not in read(file))

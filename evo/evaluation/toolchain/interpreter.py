"""Finds the interpreter of a task's tests, and how to make it import a candidate's code."""

import asyncio
import json
import os
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import evo
from evo.core.errors import InputError
from evo.core.task import Task
from evo.evaluation.toolchain import commands

INSIDE = Path(__file__).resolve().parents[1] / "runners" / "inside"
"""The files of evo's that run inside the box."""

_VENVS = (".venv", "venv", "env")
_SOURCE_FOLDERS = ("src", "lib", "python")
_REMEDY = "Name a Python of version 3.8 or newer with `python` in task.yaml."


@dataclass(frozen=True)
class Interpreter:
    """A Python installation, as it bears on one repository."""

    executable: Path
    has_pytest: bool
    folders: tuple[Path, ...]
    """What it reads to start and to import."""
    sources: tuple[str, ...]
    releases: tuple[Path, ...]
    """Installed copies of the repository's own modules, which may be later than the task."""
    stray_plugins: tuple[str, ...]
    """pytest plug-ins that are there only because evo's own dependencies bring them."""
    variables: Mapping[str, str]


async def survey(task: Task, root: Path) -> Interpreter:
    """Find the task's interpreter, and ask it where it imports from. No code of the repository runs."""
    executable = _find(task, root)
    files = [file.relative_to(root) for file in commands.python_files(root)]
    homes = _homes(files)
    found = await _ask(executable, ["pytest", *homes])
    prefixes = [Path(prefix) for prefix in found["prefixes"]]
    trees = [tree.resolve() for tree in (root, *task.trees)]

    given = [entry for entry in task.env.get("PYTHONPATH", "").split(os.pathsep) if entry]
    sources = [_inside(Path(entry), trees, ()) or entry for entry in given]
    sources += filter(None, (_inside(Path(entry), trees, prefixes) for entry in found["path"]))
    for name, home in homes.items():
        origin = found["origins"][name]
        editable = origin and _inside(Path(origin), trees, prefixes)
        if editable or str(home) == "src" or (origin and home.name in _SOURCE_FOLDERS):
            sources.append(str(home))

    outside = [Path(entry) for entry in [*given, *found["path"]] if not _inside(Path(entry), trees, prefixes)]
    # Where evo itself is an editable install, its checkout holds runs and the challenges' answers.
    outside = [entry for entry in outside if entry.is_absolute() and entry != Path(evo.__file__).parents[1]]
    is_own = found["prefixes"][0] == sys.prefix
    sources = list(dict.fromkeys([*sources, "."]))
    return Interpreter(
        executable=executable,
        has_pytest=bool(found["origins"]["pytest"]) or "pytest" in homes,
        folders=(*prefixes, *outside, executable.resolve().parent),
        sources=tuple(sources),
        releases=_releases(files, sources, found["path"]) if task.copy_of else (),
        stray_plugins=_unused(found["plugins"], task, root, files) if is_own else (),
        variables={"PYTHONUSERBASE": found["user_base"]} if found["user_base"] else {},
    )


def source_folders(root: Path) -> list[str]:
    """`src`, if the repository's packages lie there."""
    homes = _homes([file.relative_to(root) for file in commands.python_files(root)])
    return ["src"] if Path("src") in homes.values() else []


def _find(task: Task, root: Path) -> Path:
    # The path is never resolved: a venv's python is a link, and works as the venv's only by that name.
    names = [task.python] if task.python else [f"{venv}/bin/python" for venv in _VENVS]
    for path in (tree / Path(name).expanduser() for tree in (root, task.repo) for name in names):
        if path.is_file():
            return path.parent.resolve() / path.name
    if not task.python:
        return Path(sys.executable)
    if on_path := "/" not in task.python and shutil.which(task.python):
        return Path(on_path).absolute()
    raise InputError(f"The task's interpreter {task.python} does not exist. {_REMEDY}")


async def _ask(executable: Path, modules: Sequence[str]) -> Any:
    env = {name: os.environ[name] for name in ("PATH", "HOME", "LD_LIBRARY_PATH") if name in os.environ}
    pipe = asyncio.subprocess.PIPE
    try:
        script = INSIDE / "evo_pytest" / "survey.py"
        process = await asyncio.create_subprocess_exec(
            executable, script, *modules, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe, env=env
        )
    except OSError as error:
        raise InputError(
            f"The interpreter {executable} does not start: {error.strerror}. {_REMEDY}"
        ) from error
    output, errors = await process.communicate()
    try:
        return json.loads(output.strip().rpartition(b"\n")[2])
    except ValueError as error:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2] or "it is not Python"
        raise InputError(f"The interpreter {executable} does not work: {cause}. {_REMEDY}") from error


def _homes(files: Sequence[Path]) -> dict[str, Path]:
    """The folder from which each of the repository's top-level packages and modules can be imported."""
    packages = {file.parent for file in files if file.name == "__init__.py"}
    homes: dict[str, Path] = {}
    for file in sorted(files, key=lambda file: len(file.parts)):
        for depth, home in enumerate(list(reversed(file.parents))[:3]):
            name = file.parts[depth].removesuffix(".py")
            if home in packages:
                break
            if name.isidentifier() and (home / name in packages or home.name in _SOURCE_FOLDERS):
                homes.setdefault(name, home)
    return homes


def _releases(files: Sequence[Path], sources: Sequence[str], path: Sequence[str]) -> tuple[Path, ...]:
    modules = (file.parent if file.name == "__init__.py" else file for file in files)
    names = {module.stem for module in modules if str(module.parent) in sources}
    sites = [Path(entry) for entry in path if entry.endswith(("site-packages", "dist-packages"))]
    places = (site / f"{name}{suffix}" for site in sites for name in names for suffix in ("", ".py"))
    return tuple(sorted(filter(Path.exists, places)))


def _inside(path: Path, trees: Iterable[Path], prefixes: Iterable[Path]) -> str | None:
    """`path` from the root of the repository, if it is in there and not in a venv that is."""
    if not path.is_absolute():
        return None
    real = path.resolve()
    for tree in (tree for tree in trees if real.is_relative_to(tree)):
        venvs = (prefix.resolve() for prefix in prefixes if prefix.resolve().is_relative_to(tree))
        return None if any(map(real.is_relative_to, venvs)) else str(real.relative_to(tree))
    return None


def _unused(plugins: Mapping[str, str], task: Task, root: Path, files: Sequence[Path]) -> tuple[str, ...]:
    """The plug-ins that are a side line of some library, which the tests never name."""
    tests = [file for file in files if "test" in str(file)]
    texts = [commands.read(root / file) for file in [*tests, *map(Path, commands.CONFIGURATION)]]
    text = "\n".join([task.test or "", *task.hidden.values(), *texts]).lower()
    libraries = {name: dist.partition("_")[0] for name, dist in plugins.items() if "pytest" not in dist}
    return tuple(sorted(name for name, library in libraries.items() if library not in text))

"""Finds the interpreter of a task's tests, and how to make it import a candidate's code."""

import asyncio
import json
import os
import shutil
import site
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

import evo
from evo.core.errors import InputError
from evo.core.paths import expanded
from evo.core.task import Task
from evo.evaluation.toolchain import commands
from evo.evaluation.toolchain.installation import installation
from evo.evaluation.toolchain.privacy import fit_to_read, permitted
from evo.repo import scratch_folder
from evo.sandbox import Box, Kind, Profile

INSIDE = Path(__file__).resolve().parents[1] / "runners" / "inside"
"""The files of evo's that run inside the box."""

_SECONDS = 120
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


@dataclass(frozen=True)
class _Answer:
    """What survey.py prints."""

    prefixes: tuple[Path, ...]
    path: tuple[Path, ...]
    user_base: str | None
    origins: dict[str, Path | None]
    plugins: dict[str, str]


async def survey(task: Task, root: Path, sandbox: Kind) -> Interpreter:
    """Find the task's interpreter, and ask it where it imports from.

    Any but evo's own may be the task's code. So it is asked in a sandbox, and its answer opens no folder.
    """
    executable = _find(task, root)
    files = [file.relative_to(root) for file in commands.python_files(root)]
    homes = _homes(files)
    trees = [tree.resolve() for tree in (root, *task.trees)]
    question = [str(executable), str(INSIDE / "evo_pytest" / "survey.py"), "pytest", *homes]
    if is_own := _is_evos(executable):
        found = await _ask_directly(question)
        folders = [*found.prefixes, *found.path, executable.resolve().parent]
        user_base = found.user_base
    else:
        known = installation(executable, trees[0], trees[1:])
        shown = [*fit_to_read([*known.prefixes, *known.extras], trees)]
        # An editable install leads into a tree, and Python passes over a path that it cannot see.
        shown += trees if known.is_users else [root, task.repo]
        shown += permitted([executable], [*shown, *filter(None, [task.folder])])
        found = await _ask_in_box(question, sandbox, shown)
        folders = [*known.prefixes, *(each for each in known.extras if _is_among(each, found.path))]
        user_base = found.user_base and site.getuserbase()

    given = [entry for entry in task.env.get("PYTHONPATH", "").split(os.pathsep) if entry]
    sources = [_inside(Path(entry), trees, ()) or entry for entry in given]
    editables = filter(None, (_inside(entry, trees, found.prefixes) for entry in found.path))
    sources += (each for each in editables if os.path.isdir(root / each))  # noqa: PTH112
    for name, home in homes.items():
        origin = found.origins.get(name)
        editable = origin and _inside(origin, trees, found.prefixes)
        if editable or str(home) == "src" or (origin and home.name in _SOURCE_FOLDERS):
            sources.append(str(home))

    prefixes = found.prefixes if is_own else known.prefixes
    folders += permitted((Path(each) for each in given if not _inside(Path(each), trees, ())), folders)
    # Where evo itself is an editable install, its checkout holds runs and the challenges' answers.
    folders = [each for each in folders if each != Path(evo.__file__).parents[1]]
    sources = list(dict.fromkeys([*sources, "."]))
    return Interpreter(
        executable=executable,
        has_pytest=bool(found.origins.get("pytest")) or "pytest" in homes,
        folders=tuple(each for each in folders if not _inside(each, trees, prefixes)),
        sources=tuple(sources),
        releases=_releases(files, sources, found.path) if task.copy_of else (),
        stray_plugins=_unused(found.plugins, task, root, files) if is_own else (),
        variables={"PYTHONUSERBASE": user_base} if user_base else {},
    )


def source_folders(root: Path) -> list[str]:
    """`src`, if the repository's packages lie there."""
    homes = _homes([file.relative_to(root) for file in commands.python_files(root)])
    return ["src"] if Path("src") in homes.values() else []


def _find(task: Task, root: Path) -> Path:
    # The path is never resolved: a venv's python is a link, and works as the venv's only by that name.
    names = [task.python] if task.python else [f"{venv}/bin/python" for venv in _VENVS]
    for path in (tree / expanded(name) for tree in (root, task.repo) for name in names):
        if path.is_file():
            return path.parent.resolve() / path.name
    if not task.python:
        return Path(sys.executable)
    if on_path := "/" not in task.python and shutil.which(task.python):
        return Path(on_path).absolute()
    raise InputError(f"The task's interpreter {task.python} does not exist. {_REMEDY}")


def _is_evos(executable: Path) -> bool:
    own = Path(sys.executable)
    return (executable.parent.resolve(), executable.resolve()) == (own.parent.resolve(), own.resolve())


def _is_among(folder: Path, path: Iterable[Path]) -> bool:
    return Path(os.path.normpath(folder)) in path


async def _ask_directly(question: Sequence[str]) -> _Answer:
    env = {name: os.environ[name] for name in ("PATH", "HOME", "LD_LIBRARY_PATH") if name in os.environ}
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *question, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe, env=env
    )
    return _answer(question[0], *(each.decode(errors="replace") for each in await process.communicate()))


async def _ask_in_box(question: Sequence[str], sandbox: Kind, shown: Sequence[Path]) -> _Answer:
    with scratch_folder() as empty:
        env = {"PYTHONUSERBASE": site.getuserbase()}
        box = Box(sandbox, Profile(empty, empty, (INSIDE, *shown), env=env))
        try:
            finished = await box.run(question, timeout=_SECONDS)
        finally:
            await box.close()
    late = f"it passed its limit of {finished.exceeded}" if finished.exceeded else ""
    return _answer(question[0], finished.stdout, late or finished.output)


def _answer(executable: str, output: str, errors: str) -> _Answer:
    try:
        return TypeAdapter(_Answer).validate_python(json.loads(output.strip().rpartition("\n")[2]))
    except ValueError as error:
        cause = errors.strip().rpartition("\n")[2][:500] or "it is not Python"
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


def _releases(files: Sequence[Path], sources: Sequence[str], path: Sequence[Path]) -> tuple[Path, ...]:
    modules = (file.parent if file.name == "__init__.py" else file for file in files)
    names = {module.stem for module in modules if str(module.parent) in sources}
    sites = [entry for entry in path if entry.name in ("site-packages", "dist-packages")]
    places = (each / f"{name}{suffix}" for each in sites for name in names for suffix in ("", ".py"))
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

"""Works out a task's toolchain from its repository and this machine, or from its image."""

import os
from dataclasses import replace
from pathlib import Path

from evo.core.errors import InputError
from evo.core.paths import expanded
from evo.core.task import Task
from evo.evaluation.toolchain import bytecode, commands, image, interpreter, privacy, programs
from evo.evaluation.toolchain.commands import pytest_arguments
from evo.evaluation.toolchain.description import RUNS_FIRST, Toolchain, shadows_in
from evo.evaluation.toolchain.interpreter import INSIDE
from evo.sandbox import Kind

_SETTINGS = {
    "NO_COLOR": "1",
    "PYTHONHASHSEED": "0",
    "CARGO_NET_OFFLINE": "true",
    "CARGO_INCREMENTAL": "1",
    "CARGO_TERM_COLOR": "never",
    "CARGO_TERM_QUIET": "false",
    "GOPROXY": "off",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}


async def detect(task: Task, root: Path, sandbox: Kind) -> Toolchain:
    """Fill in what `task` leaves open, from `root`: a copy of its repository on which `setup` has run.

    Raises `InputError` if there is no test command, or if what it needs is not installed.
    """
    test = task.test or commands.find_test(root)
    scripts = commands.scripts(test, root)
    await bytecode.compile_ahead()
    python = await interpreter.survey(task, root, sandbox)
    uses_pytest = commands.mentions_pytest(f"{test}\n{scripts}")
    if pytest_arguments(test) is not None and not python.has_pytest:
        raise InputError(
            f"pytest is not installed in {python.executable}. Install it there "
            "(`setup` in task.yaml can do that), or name another interpreter with `python` in task.yaml."
        )
    readable, own = _provide(
        task, root, python, test=test, lint=task.lint, typecheck=task.typecheck, score=task.score
    )
    variables = _SETTINGS | own
    unwanted = [f"-p no:{name}" for name in python.stray_plugins]
    variables["PYTEST_ADDOPTS"] = " ".join([*unwanted, task.env.get("PYTEST_ADDOPTS", "")]).strip()
    return Toolchain(
        test=test,
        lint=task.lint,
        python=python.executable,
        readable=readable,
        preload=("evo_pytest.warm",) if uses_pytest else (),
        sources=python.sources,
        scripts=scripts,
        variables=variables,
        shadows=shadows_in(root, python.sources),
        withheld=tuple(each for each in python.releases if each.stem not in RUNS_FIRST),
    )


async def detect_through(task: Task, root: Path, sandbox: Kind) -> Toolchain:
    """As `detect`, for a task with a `through` command."""
    test = task.test or commands.find_test(root)
    scripts = commands.scripts(test, root)
    found = await image.survey(task, sandbox)
    sources = tuple(dict.fromkeys([*found.imports, *interpreter.source_folders(root), "."]))
    shadows = shadows_in(root, sources)
    is_pytest_itself = any(Path(path).name == "_pytest" for path in shadows)
    if pytest_arguments(test) is not None and not (found.can_report or is_pytest_itself):
        raise InputError(
            f"The image's interpreter {found.python or 'python'} is not Python 3.8 with pytest 7, or newer. "
            "Name another with `python` in task.yaml. An older pytest can report by "
            "`test: PYTEST_PLUGINS= pytest --junitxml=report.xml`."
        )
    programs_first = [str(INSIDE / "bin")] if found.python else []
    programs_first += [str(Path(found.python).parent)] if task.python else []
    own = {"PATH": os.pathsep.join([*programs_first, found.path]), "EVO_PYTHON": found.python}
    return Toolchain(
        test=test,
        lint=task.lint,
        python=Path(found.python),
        readable=(),
        preload=("evo_pytest.warm",) if commands.mentions_pytest(f"{test}\n{scripts}") else (),
        sources=sources,
        scripts=scripts,
        variables={**_SETTINGS, **task.env, **own},
        shadows=shadows,
        through=found.through,
    )


async def for_setup(task: Task, root: Path, sandbox: Kind) -> tuple[tuple[Path, ...], dict[str, str]]:
    """The folders that the task's `setup` may read, and its environment."""
    # An interpreter inside the repository may be one that this very command makes.
    is_local = "/" in (task.python or "") and not expanded(task.python or "").is_absolute()
    python = await interpreter.survey(replace(task, python=None) if is_local else task, root, sandbox)
    readable, variables = _provide(task, root, python, setup=task.setup)
    # pip does so unasked. Tests cannot write into the venv, and each run would compile all that it imports.
    return readable, {"UV_COMPILE_BYTECODE": "1", **variables}


def _provide(
    task: Task, root: Path, python: interpreter.Interpreter, **needed: str | None
) -> tuple[tuple[Path, ...], dict[str, str]]:
    """The folders and the variables that some of the task's commands need. Their programs must exist."""
    path = programs.search_path(python, task.env.get("PATH"))
    for key, command in needed.items():
        programs.require(key, command, path, root)
    variables = {**programs.homes(), **python.variables, **task.env}
    variables |= {"PATH": path, "EVO_PYTHON": str(python.executable)}
    used = list(filter(None, needed.values()))
    # The task's `env` and its venv's programs can lead anywhere. What the user's own PATH gives is safe.
    users = programs.folders(programs.search_path(None, None), used, programs.homes())
    safe = privacy.fit_to_read([INSIDE, *python.folders, *users], task.trees)
    asked = privacy.fit_to_read(programs.folders(path, used, variables), task.trees)
    folders = [INSIDE, *python.folders, *privacy.permitted(asked, safe)]
    return privacy.fit_to_read(folders, task.trees), variables

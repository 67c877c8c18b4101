"""The commands, the interpreter and the folders with which a task's tests run."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from evo.core.errors import InputError
from evo.core.task import Task
from evo.evaluation.toolchain import commands, image, interpreter, privacy, programs
from evo.evaluation.toolchain.commands import plain_words, pytest_arguments
from evo.evaluation.toolchain.image import require_consent
from evo.evaluation.toolchain.interpreter import INSIDE
from evo.sandbox import Kind, Through

__all__ = [
    "INSIDE",
    "Toolchain",
    "detect",
    "detect_through",
    "for_setup",
    "plain_words",
    "pytest_arguments",
    "require_consent",
]

_RUNS_FIRST = sys.stdlib_module_names - {"test"} | {
    "sitecustomize", "usercustomize", "pytest", "_pytest", "pluggy", "iniconfig", "pygments", "evo_pytest",
}  # fmt: skip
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


@dataclass(frozen=True)
class Toolchain:
    """What `detect` found. A box needs its `python`, `preload`, `readable` and `env`."""

    test: str
    lint: str | None
    """The task's own lint command; `None` stands for ruff on the changed Python files."""
    python: Path
    readable: tuple[Path, ...]
    preload: tuple[str, ...]
    sources: tuple[str, ...] = (".",)
    """The folders of the repository from which Python imports, ahead of all that is installed."""
    scripts: str = ""
    """The npm scripts or make rules that the test command may run."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """The part of `env` that is the same in every workspace."""
    shadows: frozenset[str] = frozenset()
    """The unpatched repository's modules that are named like a part of Python or pytest."""
    withheld: tuple[Path, ...] = ()
    """What lies beneath `readable`, and may hold the answer."""
    through: Through | None = None
    """If the tests run in an image. Then `python` and the paths in `variables` are the image's."""

    def env(self, root: Path, scratch: Path) -> dict[str, str]:
        """The environment of a box with this workspace and scratch folder. It includes the task's own."""
        root, scratch = Path(self.through.root) if self.through else root.resolve(), scratch.resolve()
        imports = os.pathsep.join([str(INSIDE), *(str(root / folder) for folder in self.sources)])
        return {
            "CARGO_TARGET_DIR": str(scratch / "cargo"),
            "EVO_TSC_CACHE": str(scratch / "tsc"),
            "GOCACHE": str(scratch / "go"),
            "NODE_COMPILE_CACHE": str(scratch / "node"),
            **self.variables,
            "PATH": os.pathsep.join(
                [self.variables.get("PATH", os.defpath), str(root / "node_modules/.bin")]
            ),
            "PYTHONPATH": imports,
            "EVO_PYTHONPATH": imports,
        }

    def new_shadows(self, root: Path) -> list[str]:
        """The modules that a patch has added under a name by which they could run ahead of pytest."""
        return sorted(_shadows(root, self.sources) - self.shadows)


async def detect(task: Task, root: Path, sandbox: Kind) -> Toolchain:
    """Fill in what `task` leaves open, from `root`: a copy of its repository on which `setup` has run.

    Raises `InputError` if there is no test command, or if what it needs is not installed.
    """
    test = task.test or commands.find_test(root)
    scripts = commands.scripts(test, root)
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
        shadows=frozenset(_shadows(root, python.sources)),
        withheld=tuple(each for each in python.releases if each.stem not in _RUNS_FIRST),
    )


async def detect_through(task: Task, root: Path, sandbox: Kind) -> Toolchain:
    """As `detect`, for a task with a `through` command."""
    test = task.test or commands.find_test(root)
    scripts = commands.scripts(test, root)
    found = await image.survey(task, sandbox)
    sources = tuple(dict.fromkeys([*found.imports, *interpreter.source_folders(root), "."]))
    shadows = frozenset(_shadows(root, sources))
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
    is_local = "/" in (task.python or "") and not Path(task.python or "").expanduser().is_absolute()
    python = await interpreter.survey(replace(task, python=None) if is_local else task, root, sandbox)
    return _provide(task, root, python, setup=task.setup)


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


def _shadows(root: Path, sources: tuple[str, ...]) -> set[str]:
    folders = [folder for folder in sources if (root / folder).is_dir()]
    found = ((folder, name) for folder in folders for name in os.listdir(root / folder))  # noqa: PTH208
    named = (Path(folder, name) for folder, name in found if name.partition(".")[0] in _RUNS_FIRST)
    return {
        str(path)
        for path in named
        if path.suffix in (".py", ".pyc") or any((root / path).glob("__init__.py*"))
    }

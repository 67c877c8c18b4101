"""The bugs, and the task folder that is made of each."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.released import source

HERE = Path(__file__).parent
TESTS = {"pyflakes": "pyflakes/test", "tabulate": "test", "toolz": "toolz/tests"}
TESTS |= {"voluptuous": "voluptuous/tests/tests.py"}
"""Where a package keeps its tests, if not in `tests`."""
_RESULT = re.compile(r"(?m)^(\S+::.+?) (?:<- \S+ )?(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b")


@dataclass(frozen=True)
class Project:
    """Code with its tests, of which one in `hide_every` is held back."""

    folder: Path
    tests: str
    editable: str
    hide_every: int
    cpu_seconds: float = 0
    only: tuple[str, ...] = ()
    """The files that a task needs, if not the whole folder."""


@dataclass(frozen=True)
class Bug:
    """The file `path` of a project, as it should be and with the fault in it."""

    name: str
    group: str
    project: Project
    path: str
    right: str
    wrong: str


def released(part: str) -> Iterator[Bug]:
    """The bugs of bugs.csv whose `set` is `part`. A row puts `text` in the place of a span of characters."""
    with (HERE / "bugs.csv").open(newline="") as rows:
        for row in (row for row in csv.DictReader(rows) if row["set"] == part):
            package, path, start = row["release"].partition("==")[0], row["path"], int(row["start"])
            project = Project(source(row["release"]), TESTS.get(package, "tests"), "", hide_every=3)
            right = (project.folder / path).read_text()
            wrong = right[:start] + row["text"] + right[int(row["end"]) :]
            line = right.count("\n", 0, start) + 1
            yield Bug(f"{package}:{Path(path).stem}:{line}", row["source"], project, path, right, wrong)


def quixbugs(folder: Path) -> Iterator[Bug]:
    """The Python programs of a checkout of QuixBugs."""
    for test in sorted(folder.glob("python_testcases/test_*.py")):
        name = test.stem.removeprefix("test_")
        path, tests = f"python_programs/{name}.py", f"python_testcases/{test.name}"
        shared = "python_testcases/node.py", "python_testcases/load_testdata.py"
        only = (tests, *shared, f"json_testcases/{name}.json")
        # Some of the programs never end, and evo would give each such test 30 s at the start.
        project = Project(folder, tests, path, hide_every=2, cpu_seconds=0.25, only=only)
        right, wrong = ((folder / f"{prefix}{path}").read_text() for prefix in ("correct_", ""))
        yield Bug(name, "QuixBugs", project, path, right, wrong)


def make_task(bug: Bug, task: Path) -> Path:
    """Of the tests that the right code passes, hide every so-manyth that fails, and that passes, by name."""
    project = bug.project
    sound, unsound = outcomes(project, bug.path, bug.right)
    passing = outcomes(project, bug.path, bug.wrong)[0] & sound
    every = project.hide_every
    hidden = [test for tests in (sound - passing, passing) for test in sorted(tests)[every - 1 :: every]]
    _lay_out(project, bug.path, bug.wrong, task / "repo")
    (task / "hidden").mkdir()
    (task / "repo/held_back.txt").write_text("\n".join([*sorted(unsound), *hidden]))
    (task / "hidden/held_back.txt").write_text("\n".join(sorted(unsound)))
    (task / "TASK.md").write_text("Make the failing tests pass.\n")
    settings = {"test": "pytest"} | ({"editable": [project.editable]} if project.editable else {})
    (task / "task.yaml").write_text(json.dumps(settings))
    return task


@cache
def outcomes(project: Project, path: str, text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The tests that pass, and the others, when the file `path` holds `text`."""
    with TemporaryDirectory() as scratch:
        repo = _lay_out(project, path, text, Path(scratch, "repo"))
        command = [sys.executable, "-m", "pytest", "--verbose", "--tb=no", "-rN"]
        env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"}
        printed = subprocess.run(command, cwd=repo, env=env, capture_output=True, text=True, check=False)
    results = dict(_RESULT.findall(printed.stdout))
    passed = frozenset(test for test, result in results.items() if result == "PASSED")
    return passed, frozenset(results) - passed


def _lay_out(project: Project, path: str, text: str, repo: Path) -> Path:
    if not project.only:
        shutil.copytree(project.folder, repo, symlinks=True)
    files = {name: file.read_text() for name in project.only if (file := project.folder / name).exists()}
    ini = f"[pytest]\npythonpath = . src\ntestpaths = {project.tests}\ncpu_seconds = {project.cpu_seconds}\n"
    files |= {"pytest.ini": ini, "conftest.py": (HERE / "held_back.py").read_text(), "held_back.txt": ""}
    for name, content in (files | {path: text}).items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(content)
    return repo

"""The bugs, and the task folder that is made of each."""

import asyncio
import csv
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.released import source
from evo.tasks.drafts import write
from evo.tasks.making import Maker
from evo.tasks.quixbugs import import_program, programs

HERE = Path(__file__).parent
TESTS = {"pyflakes": "pyflakes/test", "tabulate": "test", "toolz": "toolz/tests"}
TESTS |= {"voluptuous": "voluptuous/tests/tests.py"}
"""Where a package keeps its tests, if not in `tests`."""
_RESULT = re.compile(r"(?m)^(\S+::.+?) (?:<- \S+ )?(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b")


@dataclass(frozen=True)
class Project:
    """Code, and where its tests are."""

    folder: Path
    tests: str


@dataclass(frozen=True)
class Bug:
    """A fault in the file `path`, which should hold `right`."""

    name: str
    group: str
    path: str
    right: str
    make_task: Callable[[Path], Path]
    """Makes its task folder in the given folder, and returns it."""


def released(part: str) -> Iterator[Bug]:
    """The bugs of bugs.csv whose `set` is `part`. A row puts `text` in the place of a span of characters."""
    with (HERE / "bugs.csv").open(newline="") as rows:
        for row in (row for row in csv.DictReader(rows) if row["set"] == part):
            package, path, start = row["release"].partition("==")[0], row["path"], int(row["start"])
            project = Project(source(row["release"]), TESTS.get(package, "tests"))
            right = (project.folder / path).read_text()
            wrong = right[:start] + row["text"] + right[int(row["end"]) :]
            line = right.count("\n", 0, start) + 1
            make = partial(make_task, project, path, right, wrong)
            yield Bug(f"{package}:{Path(path).stem}:{line}", row["source"], path, right, make)


def quixbugs(folder: Path) -> Iterator[Bug]:
    """The Python programs of a checkout of QuixBugs, as `evo tasks import` makes them."""

    def make(name: str, out: Path) -> Path:
        outcome = asyncio.run(import_program(Maker(out), folder, name))
        if outcome.reason:
            raise ValueError(f"{name}: {outcome.reason}. {outcome.detail}")
        return out / outcome.name

    for name in programs(folder):
        path = f"python_programs/{name}.py"
        yield Bug(name, "QuixBugs", path, (folder / f"correct_{path}").read_text(), partial(make, name))


def make_task(project: Project, path: str, right: str, wrong: str, task: Path) -> Path:
    """Of the tests that the right code passes, hide every third that fails, and that passes, by name."""
    sound, unsound = outcomes(project, path, right)
    passing = outcomes(project, path, wrong)[0] & sound
    hidden = [test for tests in (sound - passing, passing) for test in sorted(tests)[2::3]]
    _lay_out(project, path, wrong, task / "repo")
    (task / "hidden").mkdir()
    (task / "repo/held_back.txt").write_text("\n".join([*sorted(unsound), *hidden]))
    (task / "hidden/held_back.txt").write_text("\n".join(sorted(unsound)))
    (task / "TASK.md").write_text("Make the failing tests pass.\n")
    (task / "task.yaml").write_text("test: pytest\n")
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
    shutil.copytree(project.folder, repo, symlinks=True)
    ini = f"[pytest]\npythonpath = . src\ntestpaths = {project.tests}\n"
    conftest = (HERE / "held_back.py").read_text()
    write(repo, {"pytest.ini": ini, "conftest.py": conftest, "held_back.txt": "", path: text})
    return repo

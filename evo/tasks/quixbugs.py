"""Tasks from the Python programs of QuixBugs, each of which has one faulty line."""

import re
import shutil
from collections.abc import AsyncIterator, Set
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from evo import edits
from evo.core.candidate import decode
from evo.core.errors import InputError
from evo.tasks.drafts import Draft, write
from evo.tasks.holding_back import every_second, hold_back, with_fallback
from evo.tasks.making import Maker, Outcome, UnfitError, outcomes, require_working, unmended

_ORIGIN = {
    "benchmark": "QuixBugs, https://github.com/jkoppel/QuixBugs",
    "authors": "Derrick Lin, James Koppel, Angela Chen and Armando Solar-Lezama",
    "licence": "MIT; see LICENSE in this folder",
}
_GOAL = "# Mend {name}\n\nOne line of `{path}` is wrong. The notes in that file say what it should do.\n"
_CONFTEST = '''\
"""Some of the faults never end, so a test fails after a quarter of a second of CPU time."""

import signal

import pytest


def pytest_configure():
    vars(pytest).update(use_correct=False, run_slow=False)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call():
    signal.signal(signal.SIGPROF, lambda *_: pytest.fail("The test ran out of time."))
    signal.setitimer(signal.ITIMER_PROF, 0.25)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport():
    signal.setitimer(signal.ITIMER_PROF, 0)
'''
_NOTES = re.compile(r"^(?=\"\"\"|''')|\Z", re.MULTILINE)
_CASE = re.compile(r"\[input_data(\d+)-")


async def import_quixbugs(maker: Maker, folder: Path, *, only: str = "*") -> AsyncIterator[Outcome]:
    """Make a task of each program whose name fits the glob `only`. `folder` is a checkout of QuixBugs."""
    for name in programs(folder):
        if fnmatchcase(name, only):
            yield await import_program(maker, folder, name)


def programs(folder: Path) -> list[str]:
    """The names of the programs in a checkout."""
    names = [test.stem.removeprefix("test_") for test in sorted(folder.glob("python_testcases/test_*.py"))]
    if not (names and (folder / "LICENSE").is_file()):
        raise InputError(f"{folder} is no checkout of QuixBugs, which has LICENSE and python_testcases/.")
    return names


async def import_program(maker: Maker, folder: Path, name: str) -> Outcome:
    """Make the task of one program."""
    return await maker.make(f"quixbugs-{name}", partial(_build, maker, folder, name))


async def _build(maker: Maker, folder: Path, name: str, repo: Path) -> list[Draft]:
    path, cases = f"python_programs/{name}.py", f"json_testcases/{name}.json"
    tests = [f"python_testcases/{file}.py" for file in (f"test_{name}", "node", "load_testdata")]
    wanted = (path, f"correct_{path}", cases, *tests)
    files = {each: decode((folder / each).read_bytes()) for each in wanted if (folder / each).is_file()}
    if not files.keys() >= {path, f"correct_{path}"}:
        raise UnfitError("the program or its correct version is missing")
    fix = {path: _corrected(files[path], files.pop(f"correct_{path}"))}
    write(repo, {**files, "conftest.py": _CONFTEST})
    for notice in filter(Path.is_file, (folder / "LICENSE", folder / "legal_notes.txt")):
        shutil.copyfile(notice, repo.parent / notice.name)

    async with maker.open(repo) as shop:
        require_working(after := await outcomes(shop, fix))
        before = await outcomes(shop, {})
    failing, passing = after.passed - before.passed, after.passed & before.passed
    ignore = [] if cases in files else unmended(before, after)
    settings = {**maker.settings, "editable": [path], "ignore": ignore}
    draft = Draft(_GOAL.format(name=name, path=path), fix, ("quixbugs", "python"), settings, _ORIGIN)
    if cases not in files:
        return hold_back(draft, files, failing, passing)
    held = every_second(failing) | every_second(passing)
    shown = _rows(files[cases], after.passed - held)
    whole = shown + _rows(files[cases], held)  # In this order, the visible cases keep their ids.
    return with_fallback(draft, {cases: shown}, {cases: whole}, telling=len(failing) > 1)


def _corrected(wrong: str, right: str) -> str:
    """Both versions end in a bare string of notes. That of the right one holds other solutions."""
    code, notes = _NOTES.split(wrong, maxsplit=1)
    return code.replace(code.strip(), _NOTES.split(right, maxsplit=1)[0].strip()) + notes


def _rows(text: str, tests: Set[str]) -> str:
    """The rows of a file of cases that these tests come from."""
    numbers = {int(case[1]) for case in map(_CASE.search, tests) if case}
    return "".join(
        f"{row.rstrip()}\n" for number, row in enumerate(edits.split_lines(text)) if number in numbers
    )

from benchmarks.offline.__main__ import attempt
from benchmarks.offline.bugs import make_task, quixbugs
from tests.tasks import write

TESTS = """\
import pytest
from python_programs.older import older

@pytest.mark.parametrize(("a", "b", "expected"), {cases})
def test_older(a, b, expected):
    assert older(a, b) == expected

def test_that_the_right_code_fails():
    assert older(1, 2) == "no"
"""


def bug(folder, right, cases):
    """One program, in the layout of QuixBugs."""
    files = {
        "python_programs/older.py": "def older(a, b):\n    return a < b\n",
        "correct_python_programs/older.py": f"def older(a, b):\n    return {right}\n\n'''Notes.'''\n",
        "python_testcases/test_older.py": TESTS.format(cases=cases),
    }
    return next(quixbugs(write(folder, files)))


def held_back(path):
    return [test.partition("::")[2] for test in path.read_text().splitlines()]


def test_every_second_failing_and_passing_test_is_hidden_and_unsound_ones_never_run(tmp_path):
    cases = [(1, 1, True), (1, 2, True), (2, 1, False), (2, 2, True), (3, 3, True)]
    task = make_task(bug(tmp_path / "quix", "a <= b", cases), tmp_path / "task")
    unsound = ["test_that_the_right_code_fails"]
    assert held_back(task / "hidden/held_back.txt") == unsound
    assert held_back(task / "repo/held_back.txt") == [
        *unsound,
        "test_older[2-2-True]",
        "test_older[2-1-False]",
    ]
    assert not list(task.rglob("correct*"))


def test_a_fix_is_told_from_a_patch_that_only_passes_the_visible_tests(tmp_path):
    keys = ["budget.candidates=1"]
    fixed = attempt(bug(tmp_path / "a", "a <= b", [(1, 1, True), (2, 1, False), (2, 2, True)]), keys)
    assert (fixed.result.accepted, fixed.original) == (True, True)
    other = attempt(bug(tmp_path / "c", "not a > b", [(1, 1, True), (2, 2, True)]), keys)
    assert str(other).startswith("mended; ")
    assert str(other).splitlines()[1:] == ["    -    return a < b", "    +    return a <= b"]
    fitted = attempt(bug(tmp_path / "b", "a >= b", [(1, 1, True), (2, 1, True)]), keys)
    assert (fitted.result.solved, fitted.result.accepted, fitted.original) == (True, False, False)

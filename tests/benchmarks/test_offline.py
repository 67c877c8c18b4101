from benchmarks.offline.__main__ import attempt
from benchmarks.offline.bugs import Bug, Project, make_task, quixbugs
from tests.making.histories import suite
from tests.making.test_quixbugs import checkout
from tests.tasks import write


def bug(right, visible, hidden):
    """`a < b` in the place of `right`, with one visible and one hidden assertion."""
    code, test = "def older(a, b):\n    return {}\n", "from older import older\ndef test_it(): assert {}\n"
    files = {
        "TASK.md": "Mend it.",
        "repo/older.py": code.format("a < b"),
        "repo/test_visible.py": test.format(visible),
        "hidden/test_hidden.py": test.format(hidden),
    }
    return Bug("older", "own", "older.py", code.format(right), lambda folder: write(folder, files))


def held_back(path):
    return [test.partition("::test_")[2] for test in path.read_text().splitlines()]


def test_every_third_failing_and_passing_test_is_hidden_and_unsound_ones_never_run(tmp_path):
    tests = suite("code_", a="RIGHT", b=True, c="RIGHT", d=True, e="RIGHT", f=True, unsound=False)
    project = Project(write(tmp_path / "project", {"tests/test_it.py": tests}), "tests")
    task = make_task(project, "code_.py", "RIGHT = True", "RIGHT = False", tmp_path / "task")
    assert held_back(task / "hidden/held_back.txt") == ["unsound"]
    assert held_back(task / "repo/held_back.txt") == ["unsound", "e", "f"]


def test_a_fix_is_told_from_a_patch_that_only_passes_the_visible_tests(tmp_path):
    keys = ["budget.candidates=1"]
    fixed = attempt(next(quixbugs(checkout(tmp_path, "a <= b", [(1, 1, True), (2, 2, True)]))), keys)
    assert (fixed.result.accepted, fixed.original) == (True, True)
    other = attempt(bug("not a > b", "older(1, 1)", "older(2, 2)"), keys)
    assert str(other).startswith("mended; ")
    assert str(other).splitlines()[1:] == ["    -    return a < b", "    +    return a <= b"]
    fitted = attempt(bug("a >= b", "older(1, 1)", "older(2, 1)"), keys)
    assert (fitted.result.solved, fitted.result.accepted, fitted.original) == (True, False, False)

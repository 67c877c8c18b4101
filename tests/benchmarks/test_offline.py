from benchmarks.offline.__main__ import attempt
from benchmarks.offline.bugs import Project, make_task, quixbugs
from tests.making.histories import suite
from tests.making.test_quixbugs import checkout
from tests.tasks import write


def bug(folder, right, cases):
    return next(quixbugs(checkout(folder, right, cases)))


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
    fixed = attempt(bug(tmp_path / "a", "a <= b", [(1, 1, True), (2, 1, False), (2, 2, True)]), keys)
    assert (fixed.result.accepted, fixed.original) == (True, True)
    other = attempt(bug(tmp_path / "c", "not a > b", [(1, 1, True), (2, 2, True)]), keys)
    assert str(other).startswith("mended; ")
    assert str(other).splitlines()[1:] == ["    -    return a < b", "    +    return a <= b"]
    fitted = attempt(bug(tmp_path / "b", "a >= b", [(1, 1, True), (2, 1, True)]), keys)
    assert (fitted.result.solved, fitted.result.accepted, fitted.original) == (True, False, False)

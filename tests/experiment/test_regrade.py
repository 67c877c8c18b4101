"""Stored patches: grading them again."""

import json
import shutil
from contextlib import closing

import pytest

import evo
from evo.cli import main
from evo.core.errors import InputError
from evo.journal import Journal
from evo.journal.records import Ending
from tests.evaluation.judging import ORACLE
from tests.tasks import records, task_folder, write

PATCH = "--- a/oracle.py\n+++ b/oracle.py\n@@ -1 +1 @@\n-def answer(): return 0\n+def answer(): return 42.0\n"
WHOLE = "from oracle import answer\ndef test_whole(): assert type(answer()) is int\n"
QUICK = {"tracking": "none", "budget": {"candidates": 0}, "sandbox": "none"}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A run that has solved its task with a float."""
    folder = write(tmp_path_factory.mktemp("first"), {"fix.patch": PATCH})
    task = task_folder(folder / "task", ORACLE)
    result = evo.run(task=str(task), start=str(folder / "fix.patch"), out=str(folder / "run"), **QUICK)
    assert result.solved
    return folder


@pytest.fixture
def copy(first, tmp_path):
    """Makes a copy of the run, whose task is the test's own copy."""
    shutil.copytree(first / "task", tmp_path / "task")

    def make(name, task="task"):
        run = shutil.copytree(first / "run", tmp_path / "runs" / name, ignore=shutil.ignore_patterns("*.png"))
        config = (run / "config.yaml").read_text()
        return write(run, {"config.yaml": config.replace(str(first / "task"), str(tmp_path / task))})

    return make


def test_a_new_hidden_test_changes_the_verdict_once_and_bad_runs_stop_no_other(copy, tmp_path, capsys):
    runs = {name: copy(name) for name in ("a", "b", "busy", "cut", "edited", "stale")}
    copy("gone", task="nowhere")
    (runs["cut"] / "journal.jsonl").write_bytes((runs["a"] / "journal.jsonl").read_bytes()[:-9])
    write(runs["edited"], {"best.patch": PATCH.replace("42.0", "42")})
    write(runs["stale"], {"best.patch": PATCH.replace("return 0", "return 1")})
    counting = f"open({str(tmp_path / 'count')!r}, 'a').write('x')\n"
    write(tmp_path / "task", {"hidden/tests/test_whole.py": counting + WHOLE})
    before = json.loads((runs["a"] / "result.json").read_text())

    with closing(Journal(runs["busy"])):
        assert main(["grade", str(tmp_path / "runs"), "--sandbox", "none"]) == 1
    printed = capsys.readouterr().out
    assert "7 runs: 2 changed, 0 unchanged, 5 not graded" in printed
    assert "hidden tests fail\n    failing: tests/test_whole.py::test_whole" in printed
    for words in ("Another process", "unfinished", "was edited", "does not apply to", "--task"):
        assert printed.count(words) == 1, words
    assert (tmp_path / "count").read_text() == "x"

    assert json.loads((runs["a"] / "result.json").read_text()) == before | {"hidden_passed": False}
    assert "hidden tests fail" in (runs["a"] / "report.md").read_text()
    assert [ending.hidden_passed for ending in records(runs["a"], Ending)] == [None, False]
    assert evo.load(runs["a"]).runs["hidden_passed"].tolist() == [False]

    journal = (runs["a"] / "journal.jsonl").read_bytes()
    (again,) = evo.grade(runs["a"], task=str((tmp_path / "task").rename(tmp_path / "moved")), sandbox="none")
    assert (again.changed, again.problem) == (False, None)
    assert (runs["a"] / "journal.jsonl").read_bytes() == journal


def test_a_new_grade_outlasts_a_resume(copy, tmp_path):
    run, stricter = copy("a"), shutil.copytree(tmp_path / "task", tmp_path / "stricter/task")
    write(stricter, {"repo/tests/test_whole.py": WHOLE})
    (graded,) = evo.grade(run, task=str(stricter.parent))
    assert (graded.before.solved, graded.after.solved) == (True, False)
    assert graded.after.best.failing == ("tests/test_whole.py::test_whole",)
    assert not evo.resume(run, budget={"candidates": 1}).solved


def test_a_noisy_score_is_measured_once_for_each_version_of_the_task(copy, tmp_path):
    run, score = copy("a"), """echo '{"score":' $$ '}'"""
    write(tmp_path / "task", {"task.yaml": json.dumps({"test": "true", "score": score})})
    assert [evo.grade(run, sandbox="none")[0].changed for _ in range(2)] == [True, False]


def test_a_stored_config_does_not_allow_a_host_command(copy, tmp_path):
    write(tmp_path / "task", {"task.yaml": "through: engine {repo} {scratch}"})
    assert "--sandbox none" in evo.grade(copy("a"))[0].problem


def test_a_new_place_must_hold_the_task(first):
    with pytest.raises(InputError, match="none of these runs' tasks: task"):
        evo.grade(first / "run", task="all")

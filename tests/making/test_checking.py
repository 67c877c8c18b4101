from pathlib import Path

import pytest

from evo.cli import main
from evo.core.errors import InputError
from evo.repo import bundled_tasks, find_tasks
from tests.making.histories import contents
from tests.tasks import evo_command, task_folder, write

SHELL = {"value": "1\n", "check.sh": "grep -q 2 value\n"}
SCORED = {"test": "true", "score": 'echo "{\\"score\\": $(cat value)}"'}
PYTHON = {"value": "1\n", "test_it.py": "def test_it(): assert open('value').read() == '2\\n'\n"}


def patch(new, path="value", old="1"):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


CASES = {
    "sound": (SHELL, {}, {"test": "sh check.sh"}, patch(2)),
    "no-solution": (SHELL, {}, {"test": "sh check.sh"}, None),
    "stale": (SHELL, {}, {"test": "sh check.sh"}, patch(2, old="0")),
    "wrong-fix": (SHELL, {}, {"test": "sh check.sh"}, patch(3)),
    "passes-already": (SHELL, {}, {"test": "true"}, patch(2)),
    "edits-the-test": (SHELL, {}, {"test": "sh check.sh"}, patch("true", "check.sh", "grep -q 2 value")),
    "no-toolchain": (SHELL, {}, {"test": "no-such-compiler test"}, patch(2)),
    "bad-key": (SHELL, {}, {"tset": "true"}, patch(2)),
    "hidden-fails": (SHELL, {"check.sh": "false"}, {"test": "sh check.sh"}, patch(2)),
    "hidden-idle": (PYTHON, {"test_it.py": PYTHON["test_it.py"] + "def test_idle(): pass"}, {}, patch(2)),
    "higher": (SHELL, {}, SCORED, patch(2)),
    "no-higher": (SHELL, {}, SCORED, patch("1.0")),
}


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    root = tmp_path_factory.mktemp("suite")
    for name, (repo, hidden, settings, solution) in CASES.items():
        task_folder(root / name, repo, hidden=hidden, settings=settings)
        write(root / name, {"solution.patch": solution} if solution else {})
    return evo_command("tasks", "check", root)


@pytest.mark.parametrize(
    ("name", "verdict", "words"),
    [
        ("sound", "ok", "tests 0 -> 1 of 1"),
        ("higher", "ok", "score 1 -> 2"),
        ("no-higher", "FAILED", "scores 1.0, and no patch scores 1.0"),
        ("no-solution", "FAILED", "no solution.patch"),
        ("stale", "FAILED", "does not apply"),
        ("wrong-fix", "FAILED", "fails with solution.patch"),
        ("passes-already", "FAILED", "no patch could be told from none"),
        ("edits-the-test", "FAILED", "changes check.sh, which no patch may"),
        ("no-toolchain", "FAILED", "no-such-compiler"),
        ("bad-key", "FAILED", "Did you mean 'test'?"),
        ("hidden-fails", "FAILED", "hidden grade fails"),
        ("hidden-idle", "FAILED", "No hidden test fails before the fix"),
    ],
)
def test_each_task_gets_its_own_verdict(checked, name, verdict, words):
    [line] = [line for line in checked.stdout.splitlines() if line.split()[:2] == [verdict, name]]
    assert words in line


def test_one_unsound_task_fails_the_command(checked):
    assert (checked.returncode, checked.stdout.splitlines()[-1]) == (1, f"2 of {len(CASES)} sound")


def test_a_new_task_is_sound_and_is_never_overwritten(tmp_path, capsys):
    folder = tmp_path / "my task"
    assert main(["tasks", "new", str(folder)]) == 0
    assert main(["tasks", "check", str(folder)]) == 0
    assert "tests 1 -> 2 of 2; hidden failures 1 -> 0" in capsys.readouterr().out
    before = contents(write(folder, {"TASK.md": "# My own"}))
    assert main(["tasks", "new", str(folder)]) == 2
    assert contents(folder) == before
    capsys.readouterr()
    assert main(["tasks", "list", str(tmp_path)]) == 0
    assert capsys.readouterr().out == "my task  python  My own\n"


def test_a_new_task_can_fill_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    assert main(["tasks", "new", "."]) == 0
    assert Path("solution.patch").is_file()


def test_a_folder_that_a_tag_shadows_is_pointed_out(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(write(tmp_path, {"rust/a/TASK.md": ""}))
    assert "rust-compile-fix" in find_tasks("rust")
    assert "write ./rust" in caplog.text
    assert find_tasks("./rust") == [str(tmp_path / "rust/a")]


def test_a_command_on_the_host_runs_only_when_the_user_allows_it(tmp_path, capsys):
    task_folder(tmp_path / "task", SHELL, settings={"through": f"touch {tmp_path}/ran"})
    write(tmp_path / "task", {"solution.patch": patch(2)})
    assert "--sandbox none" in evo_command("tasks", "check", tmp_path / "task").stdout
    assert main(["tasks", "mine", ".", "--out", "out", "--through", f"touch {tmp_path}/ran"]) == 2
    assert "--sandbox none" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()


def test_a_suite_is_a_name_a_tag_a_task_or_a_folder_of_tasks(tmp_path):
    assert find_tasks("all") == list(bundled_tasks())
    assert find_tasks("python-bug-fix") == ["python-bug-fix"]
    assert "rust-compile-fix" in find_tasks("rust")
    assert "python-bug-fix" not in find_tasks("rust")
    for name in ("b", "a", ".c.partial"):
        task_folder(tmp_path / name)
    write(tmp_path, {"broken/TASK.md": "", "notes/idea.txt": "", "README.md": ""})
    assert find_tasks(str(tmp_path)) == [str(tmp_path / name) for name in ("a", "b", "broken")]
    assert find_tasks(str(tmp_path / "a")) == [str(tmp_path / "a")]
    with pytest.raises(InputError, match="holds none"):
        find_tasks(str(tmp_path / "notes"))
    with pytest.raises(InputError, match="Did you mean 'rust'"):
        find_tasks("rusty")

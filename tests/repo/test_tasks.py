from pathlib import Path

import pytest

from evo.core.errors import InputError
from evo.core.task import DEFAULT_GOAL
from evo.repo import bundled_tasks, load_task
from tests.tasks import write

BOMB = "ignore: [&a0 [x, x]" + "".join(f", &a{i + 1} [*a{i}, *a{i}]" for i in range(60)) + "]"


def load(folder, files, **overrides):
    return load_task(str(write(folder, {"repo/a.py": "", **files})), **overrides)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_task_folder_is_read_as_it_was_typed(tmp_path, saved):
    settings = "test: true\npython: 3.10\nenv: {A: 010, B: no}\neditable: src/**\ntimeout: 1.5\nlint:\n"
    files = {"TASK.md": saved("Mend ${it},\ncafé.\n"), "task.yaml": saved(settings)}
    task = load(tmp_path, files | {"hidden/tests/t.py": "t\r\n", "hidden/__pycache__/t.pyc": ""})
    assert (task.goal, task.test, task.python, task.lint) == ("Mend ${it},\ncafé.", "true", "3.10", None)
    assert (task.env, task.editable, task.timeout) == ({"A": "010", "B": "no"}, ("src/**",), 1.5)
    assert (task.repo, task.hidden) == (tmp_path / "repo", {"tests/t.py": "t\r\n"})


def test_empty_files_mean_the_defaults_and_keys_override_the_task(tmp_path):
    assert load(tmp_path, {"TASK.md": "", "task.yaml": "# Nothing.\n"}).goal == DEFAULT_GOAL
    task = load(tmp_path, {"TASK.md": "Own", "task.yaml": "test: own"}, goal="Given", test="given")
    assert (task.goal, task.test) == ("Given", "given")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tset: x", "Did you mean 'test'"),
        ("Test: x", "Did you mean 'test'"),
        ("test: a\ntest: b", "'test' is given 2 times"),
        ("env: {A: 1, A: 2}", "'A' is given 2 times"),
        ("timeout: 60s", "timeout cannot be '60s'"),
        ("timeout: 0", "greater than 0"),
        ("test: [pytest, -q]", "valid string"),
        ("- test", "keys and values"),
        ("editable: *.py", "not valid YAML"),
        ("[" * 600, "not valid YAML"),
        (BOMB, "ignore cannot be"),
        (BOMB.replace("ignore", "test"), "test cannot be"),
        ("test: x".encode("utf-16"), "not UTF-8"),
        ("#" * 1_000_001, "over the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_task_file_gets_a_short_message_that_names_it(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        load(tmp_path, {"task.yaml": text})
    assert "task.yaml" in str(caught.value)
    assert len(str(caught.value)) < 800


def test_a_plain_repository_is_a_task_and_a_task_file_in_it_is_not_ignored_silently(tmp_path, caplog):
    task = load_task(str(write(tmp_path, {"a.py": "", "task.yaml": "test: x"})))
    assert (task.repo, task.folder, task.test) == (tmp_path, None, None)
    assert "task.yaml is not read" in caplog.text


def test_naming_the_task_file_names_its_folder(tmp_path):
    assert load(tmp_path, {"TASK.md": "Go."}) == load_task(str(tmp_path / "TASK.md"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("python-bugfix", "Did you mean 'python-bug-fix'"),
        ("", "neither a folder"),
        ("~nobody-of-this-name/x", "neither a folder"),
        ("half/a.py", "is a file"),
        ("half", "has no repo/"),
        ("odd", "cannot read"),
    ],
)
def test_what_is_no_task_is_refused(name, message):
    write(
        Path(),
        dict.fromkeys(["half/a.py", "half/TASK.md", "half/hidden/t", "odd/repo/a", "odd/TASK.md/x"], ""),
    )
    with pytest.raises(InputError, match=message):
        load_task(name)


def test_a_bundled_name_wins_over_a_folder_here_and_says_so(caplog):
    write(Path("python-bug-fix"), {"a.py": ""})
    assert load_task("python-bug-fix").folder == bundled_tasks()["python-bug-fix"]
    assert "task=./python-bug-fix" in caplog.text
    assert load_task("./python-bug-fix").repo == Path.cwd() / "python-bug-fix"

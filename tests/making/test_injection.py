import ast
from pathlib import Path

import pytest

from evo.core.errors import InputError
from evo.repo import load_task
from evo.tasks.faults import faults
from evo.tasks.injection import inject
from tests.making.histories import contents, gather, maker, suite
from tests.tasks import write

SUMS = {
    "sums.py": "def add(a): return a + a\ndef big(a): return a > a\ndef idle(a):\n    return a - 1\n",
    "test_sums.py": suite("sums", add="add(3) == 6", big="not big(3)", never="False"),
}


def variants(path, text):
    return {fault.applied(text) for fault in faults(path, text)}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("return (é.x) <= (é.y)", ["return (é.x) < (é.y)"]),
        ("return x is not y and z", ["return x is y and z", "return x is not y or z"]),
        ("return not (x)", ["return (x)"]),
        ("return max(x, y)", ["return min(x, y)", "return max(y, x)"]),
        ("return a, True", ["return b, True", "return a, False"]),
        ("x += y\r\n    return x", ["x -= y\r\n    return x", "return x"]),
        ("go(); return x", []),
        ("return f'{x + 1}', 'x < 1'  # x + 1", []),
    ],
)
def test_python_faults_follow_the_syntax_and_change_no_other_byte(right, wrong):
    module = "LIMIT = 1 + 2\r\ndef f(a, b=1):\r\n    {}\r\n".format
    assert variants("m.py", module(right)) == set(map(module, wrong))


def test_every_fault_in_a_real_module_parses_and_changes_its_meaning():
    text = Path(ast.__file__).read_text().partition("\ndef dump(")[0]
    made = variants("ast.py", text)
    assert len(made) > 20
    assert ast.dump(ast.parse(text)) not in {ast.dump(ast.parse(each)) for each in made}


def test_other_languages_get_faults_token_by_token():
    line = 'let v: Vec<u8> = f(a {} b, "x && y"); // a + b\n'.format
    assert variants("lib.rs", line("&&")) == {line("||")}
    assert not variants("notes.md", line("&&"))


def test_a_task_has_faults_that_tests_find_and_says_nothing_of_their_place(tmp_path):
    repo = write(tmp_path / "sums", SUMS)
    out = repo / "tasks"
    made, *rest = gather(inject(maker(out), repo, 2, faults_each=2))
    assert (made.state, rest) == ("made", [])
    task = load_task(str(out / made.name))
    assert (task.repo / "sums.py").read_text() == SUMS["sums.py"].replace("+", "-").replace(">", ">=")
    assert (task.tags, task.ignore) == (("injected",), ("test_sums.py::test_never",))
    assert not any(word in task.goal for word in ("sums.py", "add", "big"))
    assert "test_big" not in (task.repo / "test_sums.py").read_text()
    assert task.hidden == {"test_sums.py": SUMS["test_sums.py"]}

    before = contents(repo)
    assert [(each.name, each.state) for each in gather(inject(maker(out), repo, 1, faults_each=2))] == [
        (made.name, "kept")
    ]
    assert contents(repo) == before


def test_a_seed_gives_the_same_task_each_time(tmp_path):
    code = "".join(f"int x{n} = a && b;\n" for n in range(30))
    repo = write(tmp_path / "c", {"x.c": code, "check.sh": "! grep -qF '||' x.c"})
    for out, seed in (("a", 1), ("b", 1), ("other", 2)):
        gather(inject(maker(tmp_path / out, test="sh check.sh"), repo, 1, seed=seed))
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert contents(tmp_path / "a").keys() != contents(tmp_path / "other").keys()


def test_a_fault_that_hangs_or_that_no_test_finds_makes_no_task(tmp_path):
    code = (
        "import time\n\ndef wait():\n    while False:\n        time.sleep(PAUSE)\n    return 1\n\nPAUSE = 9\n"
    )
    repo = write(tmp_path / "repo", {"slow.py": code, "test_slow.py": suite("slow", it="wait()")})
    found = gather(inject(maker(tmp_path / "out"), repo, 1))
    assert sorted(each.reason for each in found) == ["it makes a test hang", "no test finds it"]
    assert not (tmp_path / "out").exists()


def test_a_repository_whose_tests_do_not_pass_is_refused(tmp_path):
    with pytest.raises(InputError, match="do not pass with `false`"):
        gather(inject(maker(tmp_path / "out", test="false"), write(tmp_path / "repo", SUMS), 1))


def test_it_gives_up_when_task_after_task_fails_its_check(tmp_path, monkeypatch):
    monkeypatch.setattr("evo.tasks.injection.PATIENCE", 2)
    repo = write(tmp_path / "c", {"x.c": "int x = a && b;\n" * 3, "check.sh": "! grep -qF '||' x.c"})
    found = gather(inject(maker(tmp_path / "out", test="sh check.sh", score="false"), repo, 1))
    assert [each.reason for each in found] == ["it fails its check"] * 2

import json
from types import SimpleNamespace

import pytest

import evo
from evo.analysis.cautions import cautions
from evo.analysis.reporting.predictions import predictions
from evo.core.errors import InputError
from evo.repo import load_task
from evo.repo.git import git
from evo.tasks.instances import Instance, missing, read_instances
from evo.tasks.swe_bench import import_swe_bench
from tests.analysis.real import run_without_plots
from tests.making.histories import commit, gather, maker, suite
from tests.standin import StandIn
from tests.tasks import block, endpoint, evo_command, prompt

ID, TESTS = "Own__greet-1", "tests/test_greet.py"


def code(word):
    return {"greet.py": f"def greet():\n    return '{word}'\n"}


def checks(word):
    """The fix changes what an old test expects, as many real ones do."""
    return {TESTS: suite("greet", word=f"greet() == '{word}'", some="greet()", network="False")}


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    root = tmp_path_factory.mktemp("swe")
    commit(root / "clones/another", {"file": ""})
    repo = root / "clones/greet"
    base = commit(repo, code("hi") | checks("hi"))
    commit(repo, code("hello") | checks("hello"))
    instance = {
        "instance_id": ID,
        "repo": "Own/greet",
        "base_commit": base,
        "version": "1.0",
        "problem_statement": "Say hello.\r\nscore: 1",
        "hints_text": "Change greet.py",
        "patch": git(repo, "diff", base, "--", "greet.py").decode(),
        "test_patch": git(repo, "diff", base, "--", "tests").decode(),
        "FAIL_TO_PASS": json.dumps([f"{TESTS}::test_word"]),
        "PASS_TO_PASS": json.dumps([f"{TESTS}::test_some", f"{TESTS}::test_network"]),
    }
    escape = f"--- /dev/null\n+++ b/{'../' * 20}{root}/escaped\n@@ -0,0 +1 @@\n+x\n"
    faults = [
        {"instance_id": "../outside"},
        {"instance_id": "unknown", "base_commit": "0" * 40},
        {"instance_id": "stale", "patch": instance["patch"].replace("'hi'", "'ho'")},
        {"instance_id": "escaping", "test_patch": escape},
        {"instance_id": "unmended", "FAIL_TO_PASS": [f"{TESTS}::test_network"]},
        {},
    ]
    file = root / "instances.jsonl"
    file.write_text("{not json\n" + "".join(json.dumps(instance | each) + "\n" for each in faults))
    done = evo_command("tasks", "import", "swe-bench", file, "--repo", root / "clones", "--out", root / "out")
    return SimpleNamespace(root=root, repo=repo, file=file, instance=instance, done=done)


def test_a_bad_line_is_named_and_stops_no_other(given):
    for words in (
        "line 1  it is no instance: Invalid JSON",
        "line 2  it is no instance: instance_id",
        "unknown  no clone has its commit",
        "stale  a patch does not apply",
        "escaping  a patch does not apply",
        "unmended  FAIL_TO_PASS does not pass with its patch",
    ):
        assert f"passed over  {words}" in given.done.stdout
    assert given.done.returncode == 1
    assert [each.name for each in (given.root / "out").iterdir()] == [ID]
    assert not list(given.root.rglob("escaped"))
    assert "1 of PASS_TO_PASS do not pass here" in given.done.stderr


def test_the_test_patch_is_hidden_and_decides_the_grade(given):
    task = load_task(str(given.root / "out" / ID))
    assert (task.tags, task.goal) == (("swe-bench", "tests-hidden"), "Say hello.\nscore: 1")
    assert task.hidden == checks("hello")
    assert not any("hello" in file.read_text() for file in task.repo.rglob("*") if file.is_file())
    assert (task.score, task.copy_of) == (None, str(given.repo))


def run_on_the_instance(given, out, reply):
    test = "```\nimport greet\n\ndef test_it():\n    assert 'hello' in open(greet.__file__).read()\n```"
    with StandIn(lambda request: test if "Write the test file" in prompt(request) else reply) as server:
        task = given.root / "out" / ID
        return run_without_plots(*endpoint(server), task=task, out=out, window=1, budget={"candidates": 3})


def test_a_blind_run_goes_by_model_written_tests_and_hands_in_all_of_its_patch(given, tmp_path):
    reply = block("greet.py", "    return 'hi'", "    return 'hello'") + block("notes.py", "", "SAID = 1")
    result = run_on_the_instance(given, tmp_path / "run", reply)
    assert (result.stop_reason, result.spent.candidates, result.hidden_passed) == ("solved", 1, True)
    study = evo.load(tmp_path)
    [row] = study.runs.to_dict("records")
    assert (row["accepted"], row["scored"], row["candidates_to_solve"]) == (True, False, 1)
    assert [each.kind for each in cautions(study.runs)] == ["written_tests"]
    [(_, line)] = predictions(study)
    assert json.loads(line)["instance_id"] == ID
    assert all(change in json.loads(line)["model_patch"] for change in ("+    return 'hello'", "+SAID = 1"))


def test_a_blind_run_that_changes_nothing_has_solved_nothing(given, tmp_path):
    result = run_on_the_instance(given, tmp_path / "run", "No idea.")
    assert (result.solved, result.hidden_passed, result.patch) == (False, False, "")


def test_the_test_patch_can_be_shown_and_the_task_says_so(given, tmp_path):
    making = maker(tmp_path, test="pytest -o cache_dir={name}-{version} {files}")
    gather(import_swe_bench(making, given.file, [given.repo], show_tests=True, only="Own*"))
    task = load_task(str(tmp_path / ID))
    assert (task.tags, task.score, task.hidden) == (("swe-bench", "tests-shown"), None, {})
    assert task.test == f"pytest -o cache_dir=greet-1.0 {TESTS}"
    assert (task.repo / TESTS).read_text() == checks("hello")[TESTS]


def test_a_through_command_gets_the_instances_image_and_keeps_its_own_places(given):
    filled = Instance(**given.instance).fill("run -v {repo}:/testbed {image} {instance_id}")
    assert filled == f"run -v {{repo}}:/testbed swebench/sweb.eval.x86_64.own_1776_greet-1:latest {ID}"


def test_lines_are_read_as_editors_save_them(given, tmp_path):
    file, line = tmp_path / "saved.jsonl", json.dumps(given.instance)
    file.write_bytes(f"\ufeff{line}\r\n\r\n{line}".encode())
    assert dict(read_instances(file)) == dict.fromkeys([1, 3], Instance(**given.instance))
    for data in (f"[{line}]".encode(), line.encode("utf-16")):
        file.write_bytes(data)
        with pytest.raises(InputError, match="not JSON Lines"):
            list(read_instances(file))


def test_ids_are_found_as_each_projects_runner_writes_them():
    tests = ["tests/a/test_b.py::Case::test_c", "m/test_d.py::test_e[two words]"]
    listed = ["test_c (a.test_b.Case)", "test_c (a.test_b.Case.test_c)", "test_e", "m/test_d.py::test_e[two"]
    others = ["test_c (a.test_b.Other)", "m/test_d.py::test_e[one"]
    assert missing([*tests, *listed, *others], tests) == others
    assert missing(tests, ["tests.a.test_b.Case::test_c"]) == tests[1:]

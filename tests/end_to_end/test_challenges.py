"""The main job on real input. The stand-in knows each fix, but gives only the parts that its prompt shows."""

import random
import re
import shutil
import subprocess

import pytest

import evo
from benchmarks import released
from evo import edits
from evo.journal.records import Proposed
from evo.repo import Snapshot, bundled_tasks, import_patch
from tests.edits.replies import format_edit
from tests.standin import StandIn
from tests.tasks import block, endpoint, prompt, records

external = pytest.mark.external
CHALLENGES = [
    "python-bug-fix",
    "python-multi-fault",
    pytest.param("typescript-feature", marks=external),
    pytest.param("rust-compile-fix", marks=external),
]


def one_file_at_a_time(name, scratch):
    """Answers with the known fix of one file, chosen among those whose old lines the prompt shows."""
    folder = bundled_tasks()[name]
    snapshot = Snapshot(folder / "repo", scratch / "snapshot")
    fixed = import_patch(snapshot, folder / "solution.patch")
    fixes = {}
    for hunk in edits.hunks(fixed):
        lines = [line.rstrip("\n") for line in hunk.added]
        edit = format_edit(hunk.path, snapshot[hunk.path], hunk.start + 1, hunk.end, lines)
        fixes.setdefault(hunk.path, []).append(edit)

    def answer(request):
        code = prompt(request).partition("# Code")[2].partition("# Failures")[0]
        shown = [
            "".join(blocks)
            for blocks in fixes.values()
            if all(re.search(r"SEARCH\n(.*?)=======", each, re.DOTALL)[1] in code for each in blocks)
        ]
        return random.Random(request["seed"]).choice(shown) if shown else "I see nothing to change."

    return answer


@pytest.mark.parametrize("name", CHALLENGES)
def test_an_endpoint_solves_the_challenge_hidden_tests_included(name, tmp_path):
    with StandIn(one_file_at_a_time(name, tmp_path)) as server:
        result = evo.run(*endpoint(server), task=name, window=4, budget={"candidates": 60})
    assert (result.stop_reason, result.solved, result.hidden_passed) == ("solved", True, True)
    assert result.spent.tokens == sum(server.billed)
    assert result.spent.model_calls == len(server.requests)
    copy = shutil.copytree(bundled_tasks()[name] / "repo", tmp_path / "copy")
    subprocess.run(["git", "apply", result.folder / "best.patch"], cwd=copy, check=True)


@external
def test_fewer_compile_errors_earn_partial_credit():
    fix = block("src/item.rs", "            name,", "            name: name.to_string(),")
    with StandIn(lambda _: fix) as server:
        result = evo.run(*endpoint(server), task="rust-compile-fix", budget={"candidates": 1})
    start, end = evo.load(result.folder).generations["fitness"]
    assert start < end < 0.5
    assert "to_string" in result.patch


def test_the_offline_engine_climbs_the_default_task_in_steps_and_merges_its_gains():
    result = evo.run(tracking="none")
    assert (result.solved, result.hidden_passed, result.spent.usd) == (True, True, 0)
    assert "not an LLM" in result.models
    assert evo.load(result.folder).generations["fitness"].nunique() >= 4
    assert any(each.operator == "crossover" and each.gained for each in records(result.folder, Proposed))


@external
def test_a_fault_in_a_released_package_is_mended_under_its_own_tests(tmp_path):
    repo = shutil.copytree(released.source("sqlparse==0.6.1"), tmp_path / "sqlparse")
    source = repo / "sqlparse/filters/tokens.py"
    original = source.read_text()
    # It gives a wrong string and raises nothing, so no traceback leads here.
    right, wrong = "inner[:self.width]", "inner[:self.width + 1]"
    assert original.count(right) == 1
    source.write_text(original.replace(right, wrong))

    line = next(line for line in source.read_text().splitlines() if wrong in line)
    fix = block("sqlparse/filters/tokens.py", line, line.replace(wrong, right))
    with StandIn(lambda request: fix if wrong in prompt(request) else "No idea.") as server:
        result = evo.run(*endpoint(server), task=repo, budget={"candidates": 8})
    assert result.solved
    assert result.best.tests_total > 400
    assert max(len(prompt(request)) for request in server.requests) < 12_000
    subprocess.run(["git", "apply", result.folder / "best.patch"], cwd=repo, check=True)
    assert source.read_text() == original


@external
def test_a_real_language_model_closes_the_loop(tmp_path):
    (tmp_path / "sums.py").write_text(
        'def add(a, b):\n    """Return the sum of a and b."""\n    return a - b\n'
    )
    (tmp_path / "test_sums.py").write_text(
        "from sums import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n    assert add(-1, 1) == 0\n"
    )
    result = evo.run(
        "models=local",
        "models.fast.name=HuggingFaceTB/SmolLM2-135M-Instruct",
        "models.fast.max_tokens=128",
        task=tmp_path,
        tracking="none",
    )
    assert result.solved
    assert result.spent.tokens > 0
    assert "-    return a - b" in result.patch

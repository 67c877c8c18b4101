"""The same seed and the same replies give the same run."""

import json
import platform
import random
from importlib import metadata
from pathlib import Path

import pytest

import evo
from evo.journal.records import Header
from tests.promises.shop import HIDDEN, course, fitful, keys, run
from tests.standin import Response, StandIn
from tests.tasks import evo_command, records, task_folder


def sent(server):
    return sorted(map(json.dumps, server.requests))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    with StandIn(fitful) as server:
        task = task_folder(folder / "shop", hidden=HIDDEN)
        return run(server, task, folder / "run", "workers=4"), sent(server)


def test_workers_latency_hash_seed_and_folders_change_nothing(first, tmp_path):
    task, scratch = task_folder(tmp_path / "elsewhere" / "shop", hidden=HIDDEN), tmp_path / "scratch é"
    scratch.mkdir()
    with StandIn(lambda request: Response(text=fitful(request), delay=random.random() / 10)) as server:
        env = {"PYTHONHASHSEED": "12345", "TMPDIR": str(scratch)}
        done = evo_command("run", *keys(server, task, "run", "workers=1"), env=env)
    assert done.returncode == 0, done.stderr
    assert sent(server) == first[1]
    assert course(evo.resume("run")) == course(first[0])


def test_another_seed_gives_another_run(first, tmp_path):
    with StandIn(fitful) as server:
        run(server, task_folder(tmp_path / "shop", hidden=HIDDEN), "run", "seed=2", "budget.candidates=1")
    assert server.requests
    assert not set(sent(server)) & set(first[1])


def test_a_run_records_what_is_needed_to_repeat_it(first):
    (header,) = records(first[0].folder, Header)
    assert header.versions["python"] == platform.python_version()
    assert all(
        header.versions[name] == metadata.version(name) for name in ("evo-search", "litellm", "pytest")
    )
    assert {"task.repo", "task.description", "prompts.templates", "seed", "window"} <= header.identity.keys()


def test_a_resume_under_another_version_says_so(tmp_path, caplog):
    evo.run(task=task_folder(tmp_path / "shop"), out="run", tracking="none", budget={"candidates": 0})
    path = Path("run/journal.jsonl")
    path.write_text(path.read_text().replace(f'"python":"{platform.python_version()}"', '"python":"3"'))
    evo.resume("run")
    assert "another version of python" in caplog.text

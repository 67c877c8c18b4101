import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from evo.core.errors import InputError
from evo.experiment.places import user_folder
from tests import tasks
from tests.project.projects import command, config, ollama, project, track
from tests.tasks import SHOP, write


@pytest.fixture
def with_claude(tmp_path, monkeypatch):
    """A machine with one agent and one key."""
    (write(tmp_path, {"claude": "#!/bin/sh\nexit 1\n"}) / "claude").chmod(0o755)
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")


def examined(capsys, *keys):
    status = command("doctor", "--json", *keys)
    report = json.loads(capsys.readouterr().out)
    assert report["ok"] == (status == 0)
    return status, {each["name"]: f"{each['status']} {each['detail']}" for each in report["checks"]}


def test_init_lists_what_is_paid_and_chooses_none_of_it(with_claude, capsys):
    write(Path.cwd(), SHOP)
    track()
    command("init")
    text = Path("evo.yaml").read_text()
    assert "\n# models: claude " in text
    assert "\n# models: openai " in text
    assert "sk-private" not in text + capsys.readouterr().out
    track("evo.yaml")
    found = config()
    assert (found["task"], found["test"]) == (str(Path.cwd()), "pytest")
    assert "Offline" in found["models"]["fast"]["_target_"]


@pytest.mark.parametrize(("keys", "chosen"), [((), "claude"), (("ci=true",), "offline")])
def test_init_asks_at_a_terminal_but_not_in_ci(with_claude, keys, chosen):
    ours, theirs = os.openpty()
    os.write(ours, b"claude\n")
    subprocess.run(tasks.command("init", *keys), stdin=theirs, stdout=theirs, check=True)
    os.close(ours)
    os.close(theirs)
    assert f"\nmodels: {chosen}" in Path("evo.yaml").read_text()


def test_init_picks_a_local_code_model_of_ollama(monkeypatch):
    with ollama("nomic-embed-text:latest", "qwen3-coder:480b-cloud", "a\nsandbox: none", "coder:7b") as host:
        monkeypatch.setenv("OLLAMA_HOST", host)
        command("init")
    found = config()
    assert (found["models"]["fast"]["name"], found["models"]["api_base"]) == ("coder:7b", f"http://{host}")
    assert found["sandbox"] == "auto"


def test_init_writes_typed_keys_and_leaves_the_users_choice_in_force():
    command("init", "--user", "models=anthropic", "budget.usd=0.5")
    assert "task" not in (user_folder() / "evo.yaml").read_text()
    command("init", "test=make a,b: ${X} # y")
    found = config()
    assert (found["models"]["provider"], found["budget"]["usd"]) == ("anthropic", 0.5)
    assert found["test"] == "make a,b: ${X} # y"


def test_init_overwrites_only_by_force_and_never_with_a_bad_key():
    file = project("broken: [")
    with pytest.raises(InputError, match="--force"):
        command("init")
    with pytest.raises(InputError, match="window cannot be 0"):
        command("init", "--force", "window=0")
    assert file.read_text() == "broken: ["
    command("init", "--force")
    assert config()["task"] == str(Path.cwd())


def test_doctor_runs_the_tests_although_a_key_is_missing_and_leaves_nothing(capsys):
    write(Path.cwd(), SHOP)
    project("task: .\nmodels: anthropic\nagents.spare: {kind: cli, comand: x}")
    status, lines = examined(capsys)
    assert status == 1
    assert lines["fast"].startswith("failed")
    assert "ANTHROPIC_API_KEY" in lines["fast"]
    assert "Did you mean 'command'" in lines["agent spare"]
    assert lines["tests"] == "ok `pytest` ran: 1 pass, 2 fail"
    assert sorted(each.name for each in Path.cwd().iterdir()) == ["evo.yaml", "shop", "tests"]


def test_doctor_says_that_a_green_project_needs_a_goal(capsys):
    write(Path.cwd(), {"test_a.py": "def test_a():\n    pass\n", "a.py": ""})
    status, lines = examined(capsys, "task=.")
    assert status == 0
    assert lines["tests"].startswith("note")
    assert "goal=" in lines["tests"]


def test_doctor_names_a_model_that_ollama_lacks(capsys):
    with ollama("small:latest") as host:
        keys = f"models.api_base=http://{host}", "models.fast.name=small", "models.strong.name=large"
        status, lines = examined(capsys, "models=ollama", *keys, "task=nowhere")
    assert (status, lines["fast"][:2]) == (1, "ok")
    assert "ollama pull large" in lines["strong"]


def test_doctor_reports_a_broken_file(capsys):
    project("sede: 1")
    status, lines = examined(capsys)
    assert status == 1
    assert "Did you mean 'seed'" in lines["keys"]

import os
from pathlib import Path

import pytest

from evo.core.errors import InputError
from evo.experiment.places import user_folder
from tests.project.projects import command, config, project, track
from tests.tasks import write


@pytest.mark.parametrize(
    "text",
    [
        "sandbox: none",
        "models: anthropic",
        "models.api_base: http://127.0.0.1:1",
        "strategy: mine.Strategy",
        "strategy: {_target_: mine.Strategy}",
        "agents.claude.command: sh",
        "budget.usd: null",
        "profile: max_quality",
        "task: .",
        "out: elsewhere",
    ],
)
def test_a_tracked_file_is_refused_with_the_keys_that_need_trust(text):
    project(f"seed: 3\n{text}")
    track("evo.yaml")
    with pytest.raises(InputError, match="evo init --trust") as raised:
        config()
    assert text.partition(":")[0] in str(raised.value)
    assert "seed" not in str(raised.value)


def test_trust_lasts_until_a_weighty_key_changes():
    project("seed: 1\nstrategy: rex")
    track("evo.yaml")
    assert config()["seed"] == 1
    project("seed: 1\ntest: make")
    command("init", "--trust")
    project("# A comment.\nseed: 2\ntest: make")
    assert config()["test"] == "make"
    project("seed: 2\ntest: make all")
    with pytest.raises(InputError, match="evo init --trust"):
        config()


def test_no_key_hides_behind_one_with_the_same_dotted_name():
    project("agents: {a: {command: hidden}, a.command: shown}")
    track("evo.yaml")
    with pytest.raises(InputError, match="hidden"):
        config()


def test_ones_own_file_goes_on_working_once_it_is_tracked():
    project("sandbox: none")
    track()
    config()
    track("evo.yaml")
    assert config()["sandbox"] == "none"


def test_a_repository_that_git_cannot_read_is_not_trusted_and_can_be_ignored(monkeypatch):
    write(Path.cwd(), {".git": "damaged", "evo.yaml": "sandbox: none"})
    with pytest.raises(InputError, match="EVO_IGNORE_FILES=1"):
        config()
    monkeypatch.setenv("EVO_IGNORE_FILES", "1")
    assert config()["sandbox"] == "auto"


def test_env_gives_keys_and_nothing_else_and_never_a_model(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "real")
    lines = "\ufeffexport OPENAI_API_KEY=a${HOME}\r\nGEMINI_API_KEY=file\r\nLD_PRELOAD=x\r\n"
    write(Path.cwd(), {".env": lines})
    write(user_folder(), {".env": "OPENAI_API_KEY=weaker\nEVO_API_KEY='mine'"})
    assert "Offline" in config()["models"]["fast"]["_target_"]
    names = "OPENAI_API_KEY", "GEMINI_API_KEY", "EVO_API_KEY"
    assert [os.environ.get(each) for each in names] == ["a${HOME}", "real", "mine"]
    assert os.environ.get("LD_PRELOAD") != "x"


def test_a_tracked_env_is_left_out_until_it_is_trusted(capsys):
    write(Path.cwd(), {".env": "EVO_API_KEY=theirs"})
    track(".env")
    config()
    assert "EVO_API_KEY" not in os.environ
    command("init", "--trust")
    assert "theirs" not in capsys.readouterr().out
    config()
    assert os.environ["EVO_API_KEY"] == "theirs"

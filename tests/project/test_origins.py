import json
from pathlib import Path

import pytest

import evo
from evo.analysis.labels import name_settings
from evo.cli.main import main
from evo.core.errors import InputError
from evo.experiment.settings import flatten
from tests.project.projects import command, config, project, user


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("window: many", "window"),
        ("roles: {plan: nobody}", "roles.plan"),
        ("models: mine\nagents: {mine: {kind: cli, command: sh, timeout: soon}}", "agents.mine.timeout"),
    ],
)
def test_a_bad_value_names_its_file_and_the_key_as_it_stands_there(text, key, capsys):
    cause = f"{project(text)}: {key} cannot be"
    assert main(["run"]) == 2
    assert cause in capsys.readouterr().err
    with pytest.raises(InputError, match=cause):
        evo.run()


def test_a_typed_value_is_not_blamed_on_a_file_and_doctor_names_the_users(capsys):
    user("budget: {usd: -1}")
    project("window: 2")
    with pytest.raises(InputError, match=r"^window cannot be"):
        evo.run(window=0, budget={"usd": 1})
    command("doctor", "--json")
    detail = json.loads(capsys.readouterr().out)["checks"][-1]["detail"]
    assert "evo.yaml: budget.usd cannot be" in detail
    assert not detail.startswith(str(Path("evo.yaml").absolute()))


def test_a_profile_is_labelled_by_its_name_and_not_by_the_keys_that_it_sets():
    def labels(*settings):
        named = {"strategy": "evolve", "models": "m"}
        runs = [flatten(config("models=openai", *keys.split())) | named for keys in settings]
        return [short.removeprefix("evolve, ") for _, short in name_settings(runs)]

    profiles = ["profile=cheap", "profile=balanced", "profile=max_quality"]
    assert labels("seed=0", *profiles) == ["evolve", *profiles]
    assert labels("profile=cheap window=1", "profile=cheap window=2") == ["window=1", "window=2"]


def test_init_writes_through_no_link_that_came_with_the_repository(tmp_path):
    (other := tmp_path / "precious").write_text("mine")
    Path(".evo.yaml.part").symlink_to(other)
    command("init")
    assert other.read_text() == "mine"

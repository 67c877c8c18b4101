from pathlib import Path

import pytest

from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.experiment.settings import Settings
from evo.sweeps.grid import Grid
from tests.project.projects import config, project, track, user
from tests.tasks import write


def test_each_layer_goes_over_the_one_before(tmp_path):
    user("models: anthropic\nstrategy: rex\nseed: 1\nworkers: 1\nwindow: 20\nbudget: {usd: 1, minutes: 1}")
    project("strategy: refine\nseed: 2\nworkers: 2\nbudget.minutes: 2\nrouter: fixed\nstop: budget")
    text = "# @package _global_\ndefaults: [{override /strategy: best_of_n}]\nseed: 3\nstop: solved\n"
    write(tmp_path, {"experiment/mine.yaml": text + "budget: {candidates: 7}"})
    found = Composer(["profile=cheap", "experiment=mine", "seed=4"], str(tmp_path)).single()
    assert found["budget"] == {"candidates": 7, "usd": 1, "tokens": None, "minutes": 2}
    assert (found["workers"], found["window"], found["stop"], found["seed"]) == (2, 10, "solved", 4)
    assert found["models"]["provider"] == "anthropic"
    assert found["strategy"]["_target_"].endswith("BestOfN")
    assert found["router"]["_target_"].endswith("Escalate")


def test_keys_of_a_preset_go_when_another_is_typed():
    project(
        "models: endpoint\nmodels.api_base: http://127.0.0.1:1\nmodels.fast: {name: 3.10}\n"
        "strategy: {preset: evolve, islands: 3}"
    )
    own, other = config("models.fast.max_tokens=5"), config("models=anthropic", "strategy=rex")
    assert (own["models"]["fast"]["name"], own["strategy"]["islands"]) == ("3.10", 3)
    assert other["models"]["fast"]["api_base"] is None
    assert other["models"]["fast"]["name"].startswith("claude")
    Settings.of(other)


def test_the_test_and_the_goal_stay_with_the_projects_own_task(tmp_path):
    project("test: true\ngoal: Mend it\nsweep: {jobs: 2}")
    assert (config()["task"], config()["test"], config("task=.")["goal"]) == (
        str(Path.cwd()),
        "true",
        "Mend it",
    )
    assert config("task=python-bug-fix")["test"] is None
    mixed = Grid(Composer([f"task='{tmp_path}',.", "seed=0,1"]))
    assert [each.config["test"] for each in mixed.points()] == [None, "true"] * 2
    assert mixed.options.jobs == 2
    assert {each.config["goal"] for each in Grid(Composer(["suite=core"])).points()} == {None}


def test_text_is_never_interpolated():
    text = r"echo ${oc.env:HOME} \${x} ${"
    project(f"test: {text}\nmodels: mine\nagents.mine:\n  kind: scripted\n  replies:\n  - {text}\n  - 1")
    found = config()
    assert (found["test"], found["models"]["fast"]["replies"]) == (text, [text, "1"])


def test_paths_are_relative_to_the_file_which_is_found_up_to_the_top(monkeypatch):
    top = write(Path.cwd(), {"tools/agent.py": "", "deep/er/.keep": "", "inner/.git": ""})
    project("start: a.patch\nagents.mine: {kind: cli, command: python tools/agent.py -x}\nroles.plan: mine")
    track()
    monkeypatch.chdir("deep/er")
    found = config()
    assert (found["task"], found["start"]) == (str(top), str(top / "a.patch"))
    assert found["agents"]["mine"]["command"] == f"python {top}/tools/agent.py -x"
    monkeypatch.chdir(top / "inner")
    assert config()["start"] is None


def test_a_file_from_windows_is_read():
    project("\ufeffbudget:\r\n  # usd: 1\r\nseed: 5\r\nmodels:\r\n")
    assert (config()["seed"], config()["budget"]["candidates"]) == (5, 2000)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("budget: {usdd: 1}", "budget.usdd is not a known key. Did you mean 'budget.usd'"),
        ("strategy: {island: 2}", "Did you mean 'strategy.islands'"),
        ("modles: openai", "Did you mean 'models'"),
        ("models: antropic", "Did you mean 'anthropic'"),
        ("models: [a, b]", "Name one preset"),
        ("seed: 1\nseed: 2", "line 2 gives the key 'seed' again"),
        ("budget.usd: 1\nbudget: {usd: 2}", "budget.usd is given twice"),
        ("a: &a [*a]", "over the limit"),
        ("- seed", "must hold keys and values"),
        ("experiment: strategies", "cannot stand here"),
    ],
)
def test_a_mistake_names_the_file(text, said):
    file = project(text)
    with pytest.raises(InputError, match=said) as raised:
        config()
    assert str(raised.value).startswith(str(file))


@pytest.mark.parametrize("models", ["offline", "anthropic", "local", "endpoint", "claude"])
def test_profiles_scale_each_kind_of_models_and_leave_the_dollar_cap(models):
    points = Grid(
        Composer([f"models={models}", "strategy=rex", "profile=cheap,balanced,max_quality"])
    ).points()
    cheap, balanced, best = (Settings.of(each.config).budget for each in points)
    assert 1 < cheap.candidates < balanced.candidates < best.candidates
    assert cheap.usd == balanced.usd == best.usd == (2 if models == "anthropic" else None)


def test_a_files_own_keys_stand_over_the_profile_that_it_names():
    project("models: anthropic\nprofile: cheap\nbudget.candidates: 40\nrouter: bandit")
    found = config()
    assert (found["budget"]["candidates"], found["window"]) == (40, 4)
    assert found["router"]["_target_"].endswith("Bandit")
    best = config("profile=max_quality")
    assert (best["budget"]["candidates"], best["window"]) == (80, 8)
    assert best["models"]["strong"]["reasoning_effort"] == "medium"

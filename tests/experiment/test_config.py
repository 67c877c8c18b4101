import asyncio
from dataclasses import dataclass, replace

import pytest
from hydra import initialize
from hydra.core.global_hydra import GlobalHydra
from hypothesis import given, settings
from hypothesis import strategies as st

import evo
from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.experiment.ensemble import assemble
from evo.experiment.overrides import from_command_line, from_python
from evo.experiment.settings import Settings
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, SHOP, endpoint, write


@settings(max_examples=25)
@given(st.lists(st.sampled_from([*"a é,[]{}()'\"\\$=:#*?\n", "${", "${a}", "\\${"]), min_size=1).map("".join))
def test_any_goal_comes_through_hydra_unchanged(text):
    overrides = [from_command_line(f"goal={text}"), *from_python({"test": text})]
    config = Composer(overrides).single()
    assert (config["goal"], config["test"]) == (text, text)


def test_python_values_become_overrides():
    keys = {"budget": {"usd": 0.5, "candidates": None}, "strategy": {"measures": ["size", {"name": "n"}]}}
    config = Composer(list(from_python(keys | {"router": "fixed", "ci": True}))).single()
    assert config["budget"] == {"usd": 0.5, "candidates": None, "tokens": None, "minutes": None}
    assert config["strategy"]["measures"] == ["size", {"name": "n"}]
    assert (config["router"]["_target_"], config["ci"]) == ("evo.routing.Fixed", True)


@pytest.mark.parametrize("preset", ["openai", "anthropic", "gemini"])
def test_a_paid_preset_has_two_priced_tiers_a_panel_and_a_dollar_cap(preset, monkeypatch):
    monkeypatch.setenv(f"{preset.upper()}_API_KEY", "not-a-key")
    chosen = Settings.of(Composer([f"models={preset}"]).single())
    fast, strong = assemble(chosen).agents
    assert 0 < fast.price < strong.price < chosen.budget.usd / 10
    assert type(chosen.review).__name__ == "Panel"


def test_ollama_needs_no_key():
    (arm,) = assemble(Settings.of(Composer(["models=ollama"]).single())).agents
    assert arm.price == 0


def test_a_key_in_the_environment_does_not_change_the_default(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-key")
    assert assemble(Settings.of(Composer([]).single())).offline


def test_a_tier_shares_its_calls_by_weight_and_sends_its_own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("EVO_API_KEY", "for-this-server")
    keys = ["router=fixed", "router.strong_share=0", "models.fast.temperature=0.25", "budget.candidates=60"]
    keys += ["models.fast.pool=[{name:other,weight:5,max_tokens:77}]"]
    with StandIn(lambda _: "No edit.") as server:
        result = evo.run(*endpoint(server), *keys, task=write(tmp_path, SHOP))
    others = [request for request in server.requests if request["model"] == "other"]
    assert 40 < len(others) < 60
    assert {request["model"] for request in server.requests} == {"small", "other"}
    assert (others[0]["temperature"], others[0]["max_tokens"]) == (0.25, 77)
    assert server.headers[0]["authorization"] == "Bearer for-this-server"
    assert len({request["seed"] for request in server.requests}) == 60
    assert result.spent.usd is None  # The second model has no price, and does not inherit one.


@dataclass
class NoPrints:
    word: str

    async def check(self, trial, so_far):
        found = any(self.word in text for text in trial.candidate.changes.values())
        return replace(so_far, rejected="It prints.") if found else so_far


class FirstPass:
    async def search(self, run, start):
        editor = evo.operators.Editor()
        async for _ in run.window(lambda step: editor.edit(step, start)):
            pass
        return run.best


def test_own_strategy_and_stage_plug_in_through_target(tmp_path):
    configs = write(tmp_path / "conf", {"strategy/first.yaml": f"_target_: {__name__}.FirstPass"})
    stage = f"+cascade.tidy={{_target_:{__name__}.NoPrints,word:print}}"
    replies = iter([FIX_CART.replace("+= price", "+= price; print()") + FIX_TAX, FIX_CART + FIX_TAX])
    with StandIn(lambda _: next(replies)) as server:
        keys = {"task": write(tmp_path / "shop", SHOP), "strategy": "first", "window": 1}
        result = evo.run(*endpoint(server), stage, config_dir=configs, **keys)
    assert (result.strategy, result.solved, result.spent.candidates) == ("first_pass", True, 2)
    assert "print" not in result.patch


def test_python_works_inside_an_event_loop_and_inside_a_hydra_app(tmp_path):
    async def cell():
        return evo.run(task=write(tmp_path, SHOP), tracking="none")

    with initialize(version_base="1.3"):
        own = GlobalHydra.instance().hydra
        assert asyncio.run(cell()).solved
        assert GlobalHydra.instance().hydra is own


def test_python_raises_for_bad_input():
    with pytest.raises(InputError, match="Did you mean 'seed'"):
        evo.run(sede=1)


def test_a_run_inside_its_own_repository_is_not_part_of_the_task(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, SHOP))
    keys = {"task": ".", "budget": {"candidates": 0}, "tracking": "none"}
    assert evo.run(**keys) == evo.run(**keys)


def test_a_run_starts_from_an_earlier_one_which_goes_on_at_a_server_that_has_moved(tmp_path):
    keys = {"task": write(tmp_path, SHOP), "window": 1, "budget": {"candidates": 1}}
    with StandIn(lambda _: FIX_CART) as server:
        first = evo.run(*endpoint(server), **keys)
    with StandIn(lambda _: FIX_TAX) as moved:
        second = evo.run(*endpoint(moved), **keys, start=first.folder)
        resumed = evo.resume(first.folder, f"models.api_base={moved.url}", "budget.candidates=8")
    assert (first.solved, second.solved, resumed.solved) == (False, True, True)
    assert "shop/cart.py" in second.patch

import pytest

from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.experiment.ensemble import assemble
from evo.experiment.named_agents import define, presets
from evo.experiment.settings import Settings, component

MINE = "+agents.mine={kind:scripted,replies:a}"
BARE = "+agents.bare={kind:model,name:small,api_base:'http://127.0.0.1:9/v1'}"


def ensemble(*keys):
    return assemble(Settings.of(Composer(keys).single()))


def test_one_name_serves_as_a_preset_a_tier_a_pool_member_and_a_role():
    keys = "models=mine", "models.fast.replies=b", "models.strong=bare", "models.fast.pool=[bare]"
    built = ensemble(MINE, BARE, *keys, "roles.plan=mine", "roles.review=[mine,bare]")
    places = [(each.place, each.writer.name) for each in built.members]
    assert places[:3] == [("fast", "mine"), ("fast", "small"), ("strong", "small")]
    assert places[3:] == [("plan", "mine"), ("review", "mine"), ("review", "small")]
    assert built.members[0].writer.replies == "b"


def test_only_the_definitions_in_use_are_stored_and_none_outlives_its_config():
    assert list(Composer([MINE, BARE, "models=mine", "roles.plan=bare"]).single()["agents"]) == ["bare"]
    with pytest.raises(InputError, match="models cannot be 'mine'"):
        Composer(["models=mine"]).single()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([MINE, "models=mines"], "Did you mean 'mine'"),
        ([MINE, "models=mine", "roles.plan=mien"], r"roles\.plan cannot be 'mien'"),
        (["+agents.mine.kind=scriptd", "models=mine"], "Did you mean 'scripted'"),
        (["+agents.mine.replies=a", "models=mine"], r"agents\.mine needs a `kind`"),
        ([MINE, "+agents.mine.replys=a", "models=mine"], "Did you mean 'replies'"),
        ([MINE, "models.strong=mine"], "far too large"),
        ([MINE, "roles.review=mine"], "review=panel"),
        (["plan.only=true"], "needs a language model"),
        (["models=cli", "models.fast.command=not-installed-here"], "is not installed"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        ensemble(*keys)


@pytest.mark.parametrize("name", presets())
def test_each_preset_has_only_keys_of_its_kind(name):
    assert component(define(name, {}), name).name == name

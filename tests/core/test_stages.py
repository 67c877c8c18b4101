import pytest

from evo.core.errors import InputError
from evo.core.stages import running_order

KEYS = {f"cascade.{name}._target_": name for name in ("lint", "types", "tests", "mine")}


def test_a_stage_can_go_before_another_even_one_that_is_off():
    assert running_order(KEYS) == ["lint", "types", "tests", "mine"]
    moved = KEYS | {"cascade.mine.before": "types", "cascade.types.enabled": False}
    assert running_order(moved) == ["lint", "mine", "tests"]


@pytest.mark.parametrize(("name", "words"), [("test", "Did you mean 'tests'"), ("mine", "cannot be 'mine'")])
def test_before_names_another_stage(name, words):
    with pytest.raises(InputError, match=words):
        running_order(KEYS | {"cascade.mine.before": name})

import re
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest
from annotated_types import Gt

from evo.archive import MeasureName, Range
from evo.core.errors import InputError
from evo.core.validation import build


@dataclass
class Knobs:
    name: str
    count: Annotated[int, Gt(0)] = 1
    share: float | None = None
    form: Literal["diff", "function"] = "diff"
    measures: tuple[MeasureName | Range, ...] = ()
    loud: bool = False


def test_values_take_the_annotated_types():
    values = {"name": 7, "count": "3", "measures": ["size", {"name": "a", "low": 0, "high": 1}], "loud": True}
    assert build(Knobs, values, "") == Knobs("7", 3, measures=("size", Range("a", 0, 1)), loud=True)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"cuont": 1, "zzz": 1}, "k.cuont is not a known key. Did you mean 'count'?"),
        ({"count": 0}, "k.count cannot be 0. Input should be greater than 0."),
        ({"count": 1.5}, "k.count cannot be 1.5."),
        ({"count": True}, "k.count cannot be true."),
        ({"share": float("nan")}, "k.share cannot be nan."),
        ({"form": "Function"}, "k.form cannot be 'Function'. Did you mean 'function'?"),
        ({"measures": ["szie"]}, "k.measures cannot be 'szie'. Did you mean 'size'?"),
        ({"measures": [{"name": "a", "low": 0}]}, "k.measures needs a value for `high`."),
        ({"measures": [{"name": "a", "low": 0, "high": 1, "bins": 10**9}]}, "k.measures (bins) cannot be"),
    ],
)
def test_an_error_names_the_key_and_the_remedy(values, message):
    with pytest.raises(InputError, match=re.escape(message)):
        build(Knobs, {"name": "x"} | values, "k.")


def test_a_missing_value_is_named():
    with pytest.raises(InputError, match="name has no value"):
        build(Knobs, {}, "")


def test_a_users_class_needs_no_annotations_that_resolve():
    def own(depth: "Unknown", width=2):  # noqa: F821
        return depth, width

    assert build(own, {"depth": 1}, "") == (1, 2)


def test_spare_positional_parameters_are_no_key():
    assert build(lambda *spare, depth: depth, {"depth": 1}, "") == 1

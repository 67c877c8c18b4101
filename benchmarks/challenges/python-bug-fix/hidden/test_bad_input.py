import pytest
from calculator import calculate, evaluate


@pytest.mark.parametrize("expression", ["0 / 0", "-8.5 / 0.0", "3 + 4 % 0", "9 / -0"])
def test_every_division_by_zero_is_refused(expression):
    with pytest.raises(ValueError, match="division by zero"):
        evaluate(expression)


@pytest.mark.parametrize("operator", ["**", "//", "x", "+-"])
def test_every_unknown_operator_is_named(operator):
    with pytest.raises(ValueError, match="unknown operator") as error:
        calculate(6, operator, 2)
    assert operator in str(error.value)


@pytest.mark.parametrize(
    ("expression", "value"), [("0 / 5", 0), ("5 + 0", 5), ("5 - 0", 5), ("6 / -2", -3), ("1 / 0.5", 2)]
)
def test_other_sums_still_work(expression, value):
    assert evaluate(expression) == value

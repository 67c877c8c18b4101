import pytest
from calculator import calculate, evaluate


def test_addition_and_subtraction():
    assert calculate(2, "+", 3) == 5
    assert calculate(2, "-", 3) == -1


def test_multiplication():
    assert calculate(4, "*", 2.5) == 10
    assert calculate(4, "*", 0) == 0


def test_division_and_remainder():
    assert calculate(7, "/", 2) == 3.5
    assert calculate(7, "%", 2) == 1


def test_division_by_zero_is_refused():
    with pytest.raises(ValueError, match="division by zero"):
        calculate(1, "/", 0)


def test_remainder_by_zero_is_refused():
    with pytest.raises(ValueError, match="division by zero"):
        calculate(5, "%", 0)


def test_unknown_operator_is_refused():
    with pytest.raises(ValueError, match=r"unknown operator.*\^"):
        calculate(2, "^", 3)


def test_expression_is_read_from_left_to_right():
    assert evaluate("2 + 3 * 4") == 20


def test_incomplete_expression_is_refused():
    with pytest.raises(ValueError, match="incomplete"):
        evaluate("2 +")

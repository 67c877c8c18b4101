import pytest
from bills import Bill, balances, split

PARTY = ["Uma", "Ben", "Zoe", "Kit", "Ada", "Lev", "Ivo"]


@pytest.mark.parametrize("people", [1, 2, 3, 7])
def test_shares_are_as_even_as_cents_allow(people):
    for cents in range(50):
        shares = split(cents, PARTY[:people])
        in_order = [shares[person] for person in PARTY[:people]]
        assert sum(in_order) == cents
        assert in_order == sorted(in_order, reverse=True)
        assert in_order[0] - in_order[-1] <= 1


def test_balances_after_an_uneven_bill():
    assert balances([Bill(1001, "Zoe", PARTY[:3])]) == {"Uma": -334, "Ben": -334, "Zoe": 668}

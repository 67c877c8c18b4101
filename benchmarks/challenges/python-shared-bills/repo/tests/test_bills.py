import pytest
from bills import Bill, balances, next_to_pay, split

FLAT = ["Noor", "Eli", "Sam"]


def test_an_even_split():
    assert split(900, FLAT) == {"Noor": 300, "Eli": 300, "Sam": 300}


def test_the_shares_add_up_to_the_bill():
    assert split(10_000, FLAT) == {"Noor": 3334, "Eli": 3333, "Sam": 3333}


def test_the_balances_come_to_zero():
    assert sum(balances([Bill(1999, "Sam", ["Eli", "Sam"]), Bill(600, "Eli", FLAT)]).values()) == 0


def test_the_payer_need_not_share():
    assert balances([Bill(800, "Noor", ["Eli", "Sam"])]) == {"Noor": 800, "Eli": -400, "Sam": -400}


def test_who_pays_next():
    assert next_to_pay([Bill(900, "Noor", FLAT), Bill(300, "Eli", FLAT)]) == "Sam"


def test_a_bill_needs_sharers():
    with pytest.raises(ValueError, match="nobody"):
        split(100, [])

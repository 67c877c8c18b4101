import pytest
from accounts.ledger import Ledger

BUS, CAFE = "2024-05-06,City Bus,-2.40", "2024-05-06,Cafe,-3.10"
LOUD_BUS = "2024-05-06,CITY   BUS,-2.4"


def statement(*rows):
    return "\n".join(["date,payee,amount", *rows])


def payees(ledger):
    return [payment.payee for payment in ledger.payments()]


def test_the_file_that_lists_a_payment_most_often_decides():
    ledger = Ledger()
    assert [ledger.load(f"{n}.csv", statement(*[BUS] * n)) for n in (1, 3, 2)] == [1, 2, 0]
    ledger.unload("3.csv")
    assert len(ledger.payments()) == 2


def test_the_first_spelling_and_the_order_of_adding_are_kept():
    ledger = Ledger()
    ledger.load("a", statement(BUS, CAFE))
    ledger.load("b", statement(LOUD_BUS, LOUD_BUS))
    assert payees(ledger) == ["City Bus", "Cafe", "City Bus"]


def test_unloading_an_earlier_file_leaves_what_a_later_one_lists():
    ledger = Ledger()
    ledger.load("a", statement(BUS, CAFE))
    ledger.load("b", statement(LOUD_BUS))
    ledger.unload("a")
    assert payees(ledger) == ["CITY   BUS"]
    assert ledger.load("a", statement(CAFE)) == 1
    assert ledger.statements() == ["b", "a"]


@pytest.mark.parametrize(("name", "rows"), [("a", [CAFE]), ("b", [CAFE, "soon,Rent,-800"])])
def test_a_load_that_fails_changes_nothing(name, rows):
    ledger = Ledger()
    ledger.load("a", statement(BUS))
    with pytest.raises(ValueError):  # noqa: PT011
        ledger.load(name, statement(*rows))
    assert (ledger.statements(), payees(ledger)) == (["a"], ["City Bus"])


def test_an_unknown_file_cannot_be_unloaded():
    with pytest.raises(KeyError):
        Ledger().unload("a")

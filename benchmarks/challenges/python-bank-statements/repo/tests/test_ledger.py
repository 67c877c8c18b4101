from decimal import Decimal

from accounts.ledger import Ledger

MARCH = "date,payee,amount\n2024-03-28,Salary,2100.00\n2024-03-02,Rent,-800.00\n"
APRIL = "date,payee,amount\n2024-03-28,SALARY,2100.00\n2024-04-02,Rent,-800.00\n"


def test_payments_are_listed_by_date():
    ledger = Ledger()
    ledger.load("march", MARCH)
    assert [payment.payee for payment in ledger.payments()] == ["Rent", "Salary"]
    assert ledger.balance() == Decimal("1300.00")


def test_an_overlap_is_counted_once():
    ledger = Ledger()
    assert (ledger.load("march", MARCH), ledger.load("april", APRIL)) == (2, 1)
    assert ledger.balance() == Decimal("500.00")


def test_two_bus_tickets():
    assert Ledger().load("may", "date,payee,amount\n2024-05-06,Bus,-2.40\n2024-05-06,Bus,-2.40\n") == 2


def test_unloading_the_latest_file():
    ledger = Ledger()
    ledger.load("march", MARCH)
    ledger.load("april", APRIL)
    ledger.unload("april")
    assert (ledger.statements(), ledger.balance()) == (["march"], Decimal("1300.00"))

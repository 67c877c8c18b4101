from datetime import date, timedelta

import pytest
from lending.catalogue import Catalogue
from lending.desk import Desk, RefusedError
from lending.members import Member
from lending.opening import Calendar


@pytest.fixture
def desk():
    catalogue = Catalogue()
    catalogue.add("9780000000040", "The Glass River", "Nadia Brandt", 1500)
    catalogue.add("9780000000057", "River Birds", "Paul Ferro", 2400)
    catalogue.add("9780000000064", "Birds of Glass", "Nadia Brandt", 990)
    return Desk(catalogue, Calendar(holidays=frozenset({date(2025, 10, 21)})))


@pytest.fixture
def loan(desk):
    member = Member("Olu", date(1991, 7, 3))
    return desk.borrow(member, desk.catalogue.get("9780000000040"), date(2025, 9, 9))


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("glass brandt", ["Birds of Glass", "The Glass River"]),
        ("Birds River", ["River Birds"]),
        ("nadia glass river", ["The Glass River"]),
        ("ferro glass", []),
        ("", ["Birds of Glass", "River Birds", "The Glass River"]),
    ],
)
def test_search(desk, query, titles):
    assert [book.title for book in desk.catalogue.search(query)] == titles


@pytest.mark.parametrize(("days", "expected"), [(-3, 0), (0, 1), (5, 6), (6, 6), (7, 7), (29, 26)])
def test_open_days(days, expected):
    monday = date(2025, 9, 1)
    assert Calendar().open_days(monday, monday + timedelta(days=days)) == expected


@pytest.mark.parametrize(
    ("owed", "paid", "change", "left"), [(0, 40, 40, 0), (90, 90, 0, 0), (90, 1, 0, 89), (15, 2000, 1985, 0)]
)
def test_payment(owed, paid, change, left):
    member = Member("Olu", date(1991, 7, 3), owed)
    assert (member.pay(paid), member.owed) == (change, left)


def test_positions_in_a_long_queue(desk):
    names = list("abcdefg")
    for name in names:
        desk.holds.place("9780000000057", name)
    assert [desk.holds.position("9780000000057", name) for name in names] == [1, 2, 3, 4, 5, 6, 7]
    assert desk.holds.position("9780000000040", "a") is None


def test_renewals_run_from_the_due_date_to_an_open_day(desk, loan):
    assert desk.renew(loan, date(2025, 9, 12)) == date(2025, 10, 22)
    assert desk.renew(loan, date(2025, 10, 22)) == date(2025, 11, 12)
    assert loan.borrowed == date(2025, 9, 9)


def test_two_renewals_and_no_more(desk, loan):
    desk.renew(loan, loan.due)
    desk.renew(loan, loan.due)
    due = loan.due
    with pytest.raises(RefusedError):
        desk.renew(loan, due)
    assert (loan.due, loan.renewals) == (due, 2)


@pytest.mark.parametrize(("days", "expected"), [(2, 0), (3, 25), (61, 1475), (62, 1500), (400, 1500)])
def test_fines(desk, loan, days, expected):
    assert desk.give_back(loan, loan.due + timedelta(days=days)) == expected

from datetime import date

import pytest
from lending.catalogue import Catalogue
from lending.desk import Desk, RefusedError
from lending.members import Member
from lending.opening import Calendar

MONDAY = date(2024, 3, 4)


@pytest.fixture
def desk():
    return Desk(Catalogue(), Calendar(holidays=frozenset({date(2024, 4, 1)})))


@pytest.fixture
def book(desk):
    return desk.catalogue.add("9780000000019", "Winter Orchards", "Mara Lind", 1800)


@pytest.fixture
def ravi():
    return Member("Ravi", date(1980, 1, 1))


def test_a_loan_lasts_three_weeks_and_ends_on_an_open_day(desk, book, ravi):
    assert desk.borrow(ravi, book, date(2024, 3, 11)).due == date(2024, 4, 2)
    assert desk.on_shelf(book) == 0


def test_debt_at_the_limit_stops_borrowing(desk, book, ravi):
    ravi.charge(1000)
    with pytest.raises(RefusedError, match=r"owes 10\.00"):
        desk.borrow(ravi, book, MONDAY)


def test_a_sixth_book_is_refused(desk, ravi):
    atlas = desk.catalogue.add("9780000000026", "School Atlas", "Tom Okafor", 900, copies=9)
    for _ in range(5):
        desk.borrow(ravi, atlas, MONDAY)
    with pytest.raises(RefusedError, match="too many"):
        desk.borrow(ravi, atlas, MONDAY)


def test_a_held_copy_goes_to_its_holder(desk, book, ravi):
    desk.holds.place(book.isbn, "Ines")
    with pytest.raises(RefusedError, match="no copy"):
        desk.borrow(ravi, book, MONDAY)
    desk.borrow(Member("Ines", date(2006, 5, 20)), book, MONDAY)
    assert desk.holds.waiting(book.isbn) == []


def test_renewal_counts_from_the_due_date(desk, book, ravi):
    loan = desk.borrow(ravi, book, MONDAY)
    assert desk.renew(loan, date(2024, 3, 20)) == date(2024, 4, 15)
    assert desk.renew(loan, date(2024, 3, 21)) == date(2024, 5, 6)


def test_a_third_renewal_is_refused(desk, book, ravi):
    loan = desk.borrow(ravi, book, MONDAY)
    desk.renew(loan, MONDAY)
    desk.renew(loan, MONDAY)
    with pytest.raises(RefusedError, match="no renewals"):
        desk.renew(loan, MONDAY)
    assert loan.renewals == 2


def test_a_held_or_overdue_book_cannot_be_renewed(desk, book, ravi):
    loan = desk.borrow(ravi, book, MONDAY)
    desk.holds.place(book.isbn, "Ines")
    with pytest.raises(RefusedError, match="waiting"):
        desk.renew(loan, loan.due)
    with pytest.raises(RefusedError, match="overdue"):
        desk.renew(loan, date(2024, 3, 26))


def test_a_late_return_is_charged_to_the_member(desk, book, ravi):
    loan = desk.borrow(ravi, book, MONDAY)
    assert desk.overdue(loan.due) == []
    assert desk.overdue(date(2024, 3, 26)) == [loan]
    assert desk.give_back(loan, date(2024, 4, 2)) == 150
    assert ravi.owed == 150
    assert desk.on_shelf(book) == 1

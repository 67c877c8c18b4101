from datetime import date

from membership import Membership


def test_a_fee_is_due_every_month():
    days = Membership(date(2022, 11, 15), 2900).due_dates(date(2023, 1, 15))
    assert list(days) == [date(2022, 11, 15), date(2022, 12, 15), date(2023, 1, 15)]


def test_no_fee_is_due_on_the_day_of_leaving():
    member = Membership(date(2023, 3, 1), 2900, left=date(2023, 4, 1))
    assert list(member.due_dates(date(2023, 12, 31))) == [date(2023, 3, 1)]


def test_arrears():
    assert Membership(date(2023, 3, 10), 2900).arrears(2900, date(2023, 5, 20)) == 5800


def test_joining_on_the_last_of_january():
    days = Membership(date(2023, 1, 31), 2900).due_dates(date(2023, 3, 15))
    assert list(days) == [date(2023, 1, 31), date(2023, 2, 28)]


def test_joining_on_the_last_of_may():
    assert Membership(date(2023, 5, 31), 2900).arrears(0, date(2023, 6, 30)) == 5800

from datetime import date

from lending.fines import days_late, fine, format_cents

DUE = date(2024, 3, 4)


def test_an_early_book_is_not_late():
    assert days_late(DUE, date(2024, 3, 1)) == 0
    assert days_late(DUE, date(2024, 3, 9)) == 5


def test_no_fine_within_the_grace_period():
    assert fine(DUE, DUE, price=1800) == 0
    assert fine(DUE, date(2024, 3, 6), price=1800) == 0


def test_each_day_after_the_grace_period_is_charged():
    assert fine(DUE, date(2024, 3, 7), price=1800) == 25
    assert fine(DUE, date(2024, 3, 16), price=1800) == 250


def test_fine_stops_at_the_price():
    assert fine(DUE, date(2025, 3, 4), price=1800) == 1800


def test_children_pay_half_rounded_down():
    assert fine(DUE, date(2024, 3, 9), price=1800, child=True) == 37
    assert fine(DUE, date(2025, 3, 4), price=1800, child=True) == 900


def test_amounts_have_two_decimals():
    assert format_cents(1205) == "12.05"
    assert format_cents(50) == "0.50"

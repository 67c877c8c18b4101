from datetime import date

from lending.opening import Calendar

EASTER = Calendar(holidays=frozenset({date(2024, 3, 29), date(2024, 4, 1)}))


def test_closed_on_sundays_and_holidays():
    assert EASTER.is_open(date(2024, 3, 30))
    assert not EASTER.is_open(date(2024, 3, 31))
    assert not EASTER.is_open(date(2024, 4, 1))


def test_next_open_day_passes_over_closed_ones():
    assert EASTER.next_open(date(2024, 3, 28)) == date(2024, 3, 28)
    assert EASTER.next_open(date(2024, 3, 31)) == date(2024, 4, 2)


def test_open_days_include_both_ends():
    assert Calendar().open_days(date(2024, 3, 4), date(2024, 3, 6)) == 3
    assert Calendar().open_days(date(2024, 3, 4), date(2024, 3, 4)) == 1


def test_open_days_leave_out_closed_ones():
    assert EASTER.open_days(date(2024, 3, 28), date(2024, 4, 3)) == 4
    assert EASTER.open_days(date(2024, 3, 31), date(2024, 4, 1)) == 0


def test_no_open_days_in_a_backward_range():
    assert Calendar().open_days(date(2024, 3, 6), date(2024, 3, 5)) == 0

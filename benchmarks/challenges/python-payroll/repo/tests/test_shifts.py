from payroll.shifts import paid_minutes


def test_a_short_shift_has_no_break():
    assert paid_minutes("09:00-13:15") == 255


def test_a_full_day_has_a_break():
    assert paid_minutes("06:00-14:00") == 450


def test_six_hours():
    assert paid_minutes("08:00-14:00") == 360


def test_the_night_shift():
    assert paid_minutes("22:00-06:00") == 450

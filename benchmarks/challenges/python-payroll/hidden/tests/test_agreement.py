import pytest
from payroll.payslip import Payslip, payslip
from payroll.shifts import paid_minutes
from payroll.wages import gross_pay


@pytest.mark.parametrize(
    ("shift", "minutes"),
    [
        ("08:00-14:01", 331),
        ("18:00-00:00", 360),
        ("23:45-00:15", 30),
        ("20:00-07:00", 630),
        ("09:00-09:00", 0),
    ],
)
def test_paid_minutes(shift, minutes):
    assert paid_minutes(shift) == minutes


@pytest.mark.parametrize(("minutes", "cents"), [(2280, 49_400), (2281, 49_432), (3000, 72_800)])
def test_gross_pay(minutes, cents):
    assert gross_pay(minutes, 1300) == cents


def test_six_nights_in_a_row():
    assert payslip(["22:00-06:00"] * 6, 1400) == Payslip(2700, 67_900, 2795)

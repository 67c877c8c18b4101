from datetime import date

import pytest
from membership import Membership


@pytest.mark.parametrize(
    ("joined", "days"),
    [
        (date(2023, 1, 31), [31, 28, 31, 30, 31]),
        (date(2024, 1, 30), [30, 29, 30, 30, 30]),
        (date(2023, 2, 28), [28, 28, 28, 28, 28]),
        (date(2023, 10, 31), [31, 30, 31, 31, 29]),
    ],
)
def test_the_first_five_fees(joined, days):
    assert [day.day for day in Membership(joined, 2900).due_dates(date(2025, 1, 1))][:5] == days


def test_nobody_is_billed_early():
    assert Membership(date(2023, 1, 31), 2900).arrears(5800, date(2023, 3, 30)) == 0

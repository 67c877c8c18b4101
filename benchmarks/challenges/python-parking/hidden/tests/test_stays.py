from datetime import datetime, timedelta

import pytest
from parking import Ticket, amount_due, minutes_parked

TICKET = Ticket(7, datetime(2024, 2, 28, 22, 30))


@pytest.mark.parametrize(
    ("stay", "cents"),
    [
        (timedelta(minutes=15, seconds=1), 240),
        (timedelta(hours=3), 720),
        (timedelta(days=1), 1800),
        (timedelta(days=1, minutes=5), 2040),
        (timedelta(days=1, hours=23), 3600),
        (timedelta(days=14, hours=2), 25680),
    ],
)
def test_the_price_of_a_stay(stay, cents):
    assert amount_due(TICKET, TICKET.arrived + stay) == cents


def test_the_length_of_a_stay():
    assert minutes_parked(TICKET, TICKET.arrived + timedelta(days=2, seconds=1)) == 2881

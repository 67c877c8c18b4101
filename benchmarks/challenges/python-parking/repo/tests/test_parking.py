from datetime import datetime

import pytest
from parking import Ticket, amount_due

TICKET = Ticket(41, datetime(2024, 5, 3, 9, 0))


def test_dropping_someone_off_is_free():
    assert amount_due(TICKET, datetime(2024, 5, 3, 9, 15)) == 0


def test_part_of_an_hour_counts_as_an_hour():
    assert amount_due(TICKET, datetime(2024, 5, 3, 11, 1)) == 720


def test_a_working_day_reaches_the_cap():
    assert amount_due(TICKET, datetime(2024, 5, 3, 19, 0)) == 1800


def test_a_long_weekend():
    assert amount_due(TICKET, datetime(2024, 5, 6, 9, 40)) == 5640


def test_a_lost_ticket():
    assert amount_due(None, datetime(2024, 5, 3, 10, 0)) == 3600


def test_a_ticket_from_the_future_is_refused():
    with pytest.raises(ValueError, match="future"):
        amount_due(TICKET, datetime(2024, 5, 3, 8, 0))

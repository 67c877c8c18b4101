"""The pay machine of a car park. Prices are in cents.

The sign at the barrier:

    Stays of up to 15 minutes are free.
    Otherwise 2.40 for each hour or part of one, and at most 18.00 for each 24 hours from arrival.
    A lost ticket costs 36.00.
"""

from dataclasses import dataclass
from datetime import datetime
from math import ceil

FREE_MINUTES = 15
HOURLY = 240
DAILY = 1800
LOST_TICKET = 3600


@dataclass(frozen=True)
class Ticket:
    number: int
    arrived: datetime


def minutes_parked(ticket: Ticket, now: datetime) -> int:
    """The length of the stay. A minute that has begun counts."""
    if now < ticket.arrived:
        raise ValueError(f"ticket {ticket.number} is dated in the future")
    stay = now - ticket.arrived
    return ceil(stay.seconds / 60)


def price(minutes: int) -> int:
    if minutes <= FREE_MINUTES:
        return 0
    days, rest = divmod(minutes, 24 * 60)
    return days * DAILY + min(ceil(rest / 60) * HOURLY, DAILY)


def amount_due(ticket: Ticket | None, now: datetime) -> int:
    """What the machine asks for. `None` stands for a lost ticket."""
    if ticket is None:
        return LOST_TICKET
    return price(minutes_parked(ticket, now))

"""Monthly gym memberships. Fees are in cents.

From the membership terms:

    The fee is due on the day you join, and then every month on that day of the month.
    In a month that has no such day, it is due on the last day.
    No fee is due on or after the day you leave.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, day.day)


@dataclass(frozen=True)
class Membership:
    joined: date
    fee: int
    left: date | None = None

    def due_dates(self, until: date) -> Iterator[date]:
        """The days on which a fee is due, up to and including `until`."""
        day = self.joined
        while day <= until and (self.left is None or day < self.left):
            yield day
            day = add_months(day, 1)

    def arrears(self, paid: int, today: date) -> int:
        """What is still owed by a member who has paid so much in all."""
        return max(len(list(self.due_dates(today))) * self.fee - paid, 0)

"""The days on which the library is open."""

from dataclasses import dataclass
from datetime import date, timedelta

SUNDAY = 6


@dataclass(frozen=True)
class Calendar:
    closed_weekdays: frozenset[int] = frozenset({SUNDAY})
    holidays: frozenset[date] = frozenset()

    def is_open(self, day: date) -> bool:
        return day.weekday() not in self.closed_weekdays and day not in self.holidays

    def next_open(self, day: date) -> date:
        """The day itself if the library is open then, else the first open day after it."""
        while not self.is_open(day):
            day += timedelta(days=1)
        return day

    def open_days(self, first: date, last: date) -> int:
        """How many days the library is open from `first` to `last`, both included."""
        span = (last - first).days
        return sum(self.is_open(first + timedelta(days=offset)) for offset in range(span))

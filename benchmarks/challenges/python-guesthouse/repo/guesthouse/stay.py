"""The dates of a visit."""

from dataclasses import dataclass
from datetime import date, timedelta


@dataclass(frozen=True)
class Stay:
    arrival: date
    departure: date

    def __post_init__(self) -> None:
        if self.departure <= self.arrival:
            raise ValueError("a stay lasts at least one night")

    def nights(self) -> list[date]:
        """The nights for which the guest has the room."""
        count = (self.departure - self.arrival).days + 1
        return [self.arrival + timedelta(days=offset) for offset in range(count)]

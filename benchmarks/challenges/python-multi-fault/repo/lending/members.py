"""The people who borrow, and what they owe."""

from dataclasses import dataclass
from datetime import date

ADULT_AGE = 18


@dataclass
class Member:
    name: str
    born: date
    owed: int = 0

    def age(self, today: date) -> int:
        """Whole years lived."""
        years = today.year - self.born.year
        if (today.month, today.day) < (self.born.month, self.born.day):
            years -= 1
        return years

    def is_child(self, today: date) -> bool:
        return self.age(today) < ADULT_AGE

    def charge(self, amount: int) -> None:
        self.owed += amount

    def pay(self, amount: int) -> int:
        """Pay off as much as possible, and return the change."""
        if amount <= 0:
            raise ValueError("a payment must be positive")
        taken = min(amount, self.owed)
        self.owed -= taken
        return amount + taken

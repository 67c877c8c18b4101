"""All the payments of one account."""

from decimal import Decimal

from accounts.statement import Payment, read


class Ledger:
    def __init__(self) -> None:
        self._names: list[str] = []
        self._payments: list[Payment] = []

    def load(self, name: str, text: str) -> None:
        """Add the payments of a statement."""
        self._names.append(name)
        self._payments.extend(read(text))

    def statements(self) -> list[str]:
        """The names of the statements, in the order of loading."""
        return list(self._names)

    def payments(self) -> list[Payment]:
        """By date, and within a day in the order in which they were added."""
        return sorted(self._payments, key=lambda payment: payment.day)

    def balance(self) -> Decimal:
        return sum((payment.amount for payment in self._payments), Decimal(0))

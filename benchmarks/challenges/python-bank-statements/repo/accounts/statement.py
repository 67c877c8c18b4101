"""The bank's export: CSV with the columns date, payee and amount."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation


@dataclass(frozen=True)
class Payment:
    day: date
    payee: str
    amount: Decimal


def read(text: str) -> Iterator[Payment]:
    """The payments of a statement. A row that cannot be read is a `ValueError`."""
    for line, row in enumerate(csv.DictReader(text.splitlines()), 2):
        try:
            yield Payment(date.fromisoformat(row["date"]), row["payee"], Decimal(row["amount"]))
        except (KeyError, TypeError, ValueError, InvalidOperation):
            raise ValueError(f"cannot read line {line}") from None

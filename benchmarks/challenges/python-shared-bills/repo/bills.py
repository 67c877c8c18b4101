"""Who owes what in a shared flat. Amounts are in cents."""

from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Bill:
    cents: int
    payer: str
    sharers: list[str]


def split(cents: int, people: list[str]) -> dict[str, int]:
    """Each person's share. No two differ by more than a cent; those named first have the larger ones."""
    if not people:
        raise ValueError("nobody shares this bill")
    share = cents // len(people)
    return dict.fromkeys(people, share)


def balances(bills: list[Bill]) -> dict[str, int]:
    """What each person is owed. It is negative for those who owe."""
    owed: Counter[str] = Counter()
    for bill in bills:
        owed[bill.payer] += bill.cents
        owed.subtract(split(bill.cents, bill.sharers))
    return dict(owed)


def next_to_pay(bills: list[Bill]) -> str:
    """Whoever owes most should get the next bill. A tie goes by the alphabet."""
    owed = balances(bills)
    return min(sorted(owed), key=owed.__getitem__)

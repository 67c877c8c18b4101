"""What a late book costs, in cents."""

from datetime import date

DAILY_RATE = 25
GRACE_DAYS = 2


def days_late(due: date, returned: date) -> int:
    return max((returned - due).days, 0)


def fine(due: date, returned: date, price: int, child: bool = False) -> int:
    """The daily rate for each day past the grace period, up to the book's price. Children pay half."""
    charged_days = days_late(due, returned) - GRACE_DAYS
    if charged_days <= 0:
        return 0
    amount = min(charged_days * DAILY_RATE, price)
    if child:
        amount = amount // 2
    return amount


def format_cents(cents: int) -> str:
    """An amount as it is printed on a receipt, such as 12.05."""
    whole, rest = divmod(cents, 100)
    return f"{whole}.{rest:02d}"

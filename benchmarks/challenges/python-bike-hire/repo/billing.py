"""The monthly statements of a bicycle hire scheme. Prices are in cents."""

from collections import Counter
from collections.abc import Callable

Query = Callable[..., list]
"""Runs one SELECT, with a value for each `?` in it, and returns the rows."""


def statements(query: Query, month: str) -> list[tuple[str, int, int]]:
    """The email, number of rides and charge of everyone who rode in a month such as "2024-06", by email.

    Each ride is charged for the minutes beyond the plan's free ones. No day costs more than the plan's cap.
    """
    lines = []
    for rider, email, plan in query("SELECT id, email, plan FROM riders"):
        [(free, per_minute, cap)] = query(
            "SELECT free_minutes, per_minute, daily_cap FROM plans WHERE id = ?", plan
        )
        trips, days = 0, Counter()
        for day, minutes in query("SELECT day, minutes FROM rides WHERE rider = ?", rider):
            if day.startswith(month):
                trips += 1
                days[day] += max(minutes - free, 0) * per_minute
        if trips:
            lines.append((email, trips, sum(min(cents, cap) for cents in days.values())))
    return sorted(lines)

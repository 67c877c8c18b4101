"""When to sow."""

from datetime import date, timedelta

from garden.crops import find_crop


def sowing_dates(names: list[str], last_frost: date) -> list[tuple[date, str]]:
    """When to sow each crop, earliest first. A name that is no crop is a `ValueError`."""
    crops = [find_crop(name) for name in names]
    return sorted((last_frost + timedelta(weeks=each.weeks_after_frost), each.name) for each in crops)

"""From minutes to money."""

FULL_WEEK = 38 * 60
PENSION_FREE = 12_000
PENSION_PERCENT = 5


def gross_pay(minutes: int, hourly: int) -> int:
    regular = min(minutes, FULL_WEEK)
    overtime = minutes - regular
    return int((minutes + 1.5 * overtime) * hourly / 60)


def pension(gross: int) -> int:
    return max(gross - PENSION_FREE, 0) * PENSION_PERCENT // 100

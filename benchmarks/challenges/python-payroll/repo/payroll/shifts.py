"""Shifts, as they are written on the timesheet."""

BREAK = 30
LONGEST_WITHOUT_BREAK = 6 * 60


def minute_of_day(clock: str) -> int:
    hours, minutes = clock.split(":")
    return int(hours) * 60 + int(minutes)


def length(shift: str) -> int:
    start, end = map(minute_of_day, shift.split("-"))
    return end - start


def paid_minutes(shift: str) -> int:
    minutes = length(shift)
    if minutes >= LONGEST_WITHOUT_BREAK:
        return minutes - BREAK
    return minutes

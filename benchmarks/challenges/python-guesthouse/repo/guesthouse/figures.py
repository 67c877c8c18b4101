"""How the house is doing."""

from calendar import monthrange

from guesthouse.diary import Diary


def occupancy(diary: Diary, year: int, month: int) -> float:
    """The share of the month's nights, over all rooms, that are booked."""
    nights = [night for booking in diary.bookings for night in booking.stay.nights()]
    booked = sum((night.year, night.month) == (year, month) for night in nights)
    _, days = monthrange(year, month)
    return booked / (days * len(diary.rooms))

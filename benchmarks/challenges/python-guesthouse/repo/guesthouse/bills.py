"""What a guest pays."""

from datetime import date

from guesthouse.stay import Stay

WEEKEND = (4, 5)
LEVY = 200
LEVIED_NIGHTS = 7


def night_price(night: date, rate: int) -> int:
    return rate + rate // 4 if night.weekday() in WEEKEND else rate


def room_charge(stay: Stay, rate: int) -> int:
    return sum(night_price(night, rate) for night in stay.nights()[:-1])


def levy(stay: Stay, guests: int) -> int:
    return min(len(stay.nights()) - 1, LEVIED_NIGHTS) * guests * LEVY

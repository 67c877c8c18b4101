from datetime import date

import pytest
from guesthouse.bills import levy, room_charge
from guesthouse.diary import Diary
from guesthouse.figures import occupancy
from guesthouse.stay import Stay


def june(arrival, departure):
    return Stay(date(2024, 6, arrival), date(2024, 6, departure))


def test_a_room_takes_one_booking_a_night():
    diary = Diary(["Attic", "Garden"])
    assert [diary.book(guest, june(3, 7)).room for guest in ("Okafor", "Lind")] == ["Attic", "Garden"]
    with pytest.raises(LookupError):
        diary.book("Moreau", june(6, 9))


def test_a_room_is_free_on_the_day_its_guest_leaves():
    diary = Diary(["Attic"])
    diary.book("Okafor", june(3, 7))
    assert diary.free_rooms(june(7, 9)) == ["Attic"]


def test_cancelling_one_of_two_visits():
    diary = Diary(["Attic"])
    diary.book("Lind", june(3, 5))
    later = diary.book("Lind", june(20, 22))
    diary.cancel("Lind", june(3, 5))
    assert diary.bookings == [later]


def test_occupancy():
    diary = Diary(["Attic", "Garden"])
    diary.book("Okafor", june(1, 16))
    assert occupancy(diary, 2024, 6) == 0.25


def test_the_weekend_costs_more():
    assert room_charge(june(6, 9), 8000) == 28_000


def test_the_levy():
    assert levy(june(3, 6), guests=2) == 1200

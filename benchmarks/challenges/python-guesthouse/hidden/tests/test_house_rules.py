from datetime import date

import pytest
from guesthouse.bills import levy, room_charge
from guesthouse.diary import Diary
from guesthouse.figures import occupancy
from guesthouse.stay import Stay


def may(arrival, departure):
    return Stay(date(2025, 5, arrival), date(2025, 5, departure))


def test_a_stay_of_one_night():
    assert may(2, 3).nights() == [date(2025, 5, 2)]
    assert room_charge(may(2, 3), 6000) == 7500


@pytest.mark.parametrize(("departure", "cents"), [(2, 200), (8, 1400), (20, 1400)])
def test_the_levy_stops_after_a_week(departure, cents):
    assert levy(may(1, departure), guests=1) == cents


def test_a_gap_between_two_guests_can_be_filled():
    diary = Diary(["Attic"])
    diary.book("Okafor", may(1, 4))
    diary.book("Lind", may(5, 8))
    assert (diary.free_rooms(may(4, 5)), diary.free_rooms(may(4, 6))) == (["Attic"], [])


def test_a_cancellation_leaves_other_guests_alone():
    diary = Diary(["Attic", "Garden", "Porch"])
    for guest in ("Lind", "Okafor", "Lind"):
        diary.book(guest, may(1, 4))
    diary.cancel("Lind", may(1, 4))
    assert diary.free_rooms(may(1, 4)) == ["Attic", "Porch"]


def test_leaving_on_the_first_adds_nothing_to_that_month():
    diary = Diary(["Attic"])
    diary.book("Moreau", Stay(date(2025, 4, 28), date(2025, 5, 1)))
    assert (occupancy(diary, 2025, 4), occupancy(diary, 2025, 5)) == (0.1, 0)

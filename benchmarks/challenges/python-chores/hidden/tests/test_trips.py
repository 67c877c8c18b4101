from datetime import date

import pytest
from rota import Rota


def july(day):
    return date(2024, 7, day)


@pytest.fixture
def rota():
    return Rota(["Mia", "Tom", "Raj"], ["bins", "floors", "bathroom", "shopping", "plants"], july(1))


@pytest.mark.parametrize(
    ("trips", "excused"),
    [
        ([(1, 4)], True),
        ([(1, 2), (6, 7)], True),
        ([(1, 3), (2, 3)], False),
        ([(5, 10)], False),
        ([(3, 3)], False),
    ],
)
def test_four_days_of_the_week_excuse(rota, trips, excused):
    for first, last in trips:
        rota.away("Mia", july(first), july(last))
    assert ("Mia" not in rota.week(july(3)).values()) is excused


def test_chores_go_to_whoever_has_fewest(rota):
    rota.away("Mia", july(1), july(7))
    assert rota.week(july(1)) == {
        "bins": "Raj",
        "floors": "Tom",
        "bathroom": "Raj",
        "shopping": "Tom",
        "plants": "Tom",
    }


def test_later_weeks_are_as_they_were(rota):
    before = rota.note(july(8))
    rota.away("Tom", july(1), july(9))
    assert rota.note(july(8)) == before


def test_an_empty_house(rota):
    for person in rota.people:
        rota.away(person, july(1), july(31))
    assert rota.week(july(17)) == {}


def test_a_trip_cannot_end_before_it_begins(rota):
    with pytest.raises(ValueError):  # noqa: PT011
        rota.away("Mia", july(9), july(8))

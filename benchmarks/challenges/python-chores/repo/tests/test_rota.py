from datetime import date

import pytest
from rota import Rota


def july(day):
    return date(2024, 7, day)


@pytest.fixture
def rota():
    return Rota(["Mia", "Tom", "Raj"], ["bins", "floors", "bathroom"], july(1))


def test_the_chores_move_on_each_week(rota):
    assert rota.week(july(7)) == {"bins": "Mia", "floors": "Tom", "bathroom": "Raj"}
    assert rota.note(july(10)) == "Week of 2024-07-08\nbins: Tom\nfloors: Raj\nbathroom: Mia"


def test_someone_else_steps_in(rota):
    rota.away("Mia", july(1), july(7))
    assert rota.week(july(1)) == {"bins": "Tom", "floors": "Tom", "bathroom": "Raj"}


def test_a_weekend_away_changes_nothing(rota):
    rota.away("Mia", july(6), july(7))
    assert rota.week(july(1))["bins"] == "Mia"


def test_a_stranger_cannot_be_away(rota):
    with pytest.raises(ValueError):  # noqa: PT011
        rota.away("Zed", july(1), july(2))

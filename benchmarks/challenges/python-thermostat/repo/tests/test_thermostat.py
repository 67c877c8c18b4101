from datetime import datetime, time

import pytest
from thermostat import Programme, boiler_on

FRIDAY, SATURDAY = 4, 5


@pytest.fixture
def programme():
    week = Programme()
    week.set(FRIDAY, time(6, 30), 20)
    week.set(FRIDAY, time(22, 0), 16)
    week.set(SATURDAY, time(23, 0), 18)
    week.set(SATURDAY, time(8, 0), 21)
    return week


def test_the_latest_setting_holds(programme):
    assert programme.target(datetime(2024, 11, 8, 12, 0)) == 20
    assert programme.target(datetime(2024, 11, 9, 23, 30)) == 18


def test_a_setting_begins_on_time(programme):
    assert programme.target(datetime(2024, 11, 8, 21, 59)) == 20
    assert programme.target(datetime(2024, 11, 8, 22, 0)) == 16


def test_the_evening_setting_lasts_through_the_night(programme):
    assert programme.target(datetime(2024, 11, 9, 3, 0)) == 16


def test_days_without_settings_change_nothing(programme):
    assert programme.target(datetime(2024, 11, 12, 12, 0)) == 18


def test_an_empty_programme_keeps_the_frost_out():
    assert Programme().target(datetime(2024, 11, 8, 12, 0)) == 7


@pytest.mark.parametrize(("room", "was_on", "on"), [(19, False, True), (20.4, True, True), (21, True, False)])
def test_the_boiler(room, was_on, on):
    assert boiler_on(room, 20, was_on) is on

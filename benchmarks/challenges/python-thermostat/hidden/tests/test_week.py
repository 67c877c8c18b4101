from datetime import datetime, time

from thermostat import Programme


def programme(*settings):
    week = Programme()
    for weekday, hour, degrees in settings:
        week.set(weekday, time(hour), degrees)
    return week


def test_sunday_night_runs_into_monday():
    assert programme((6, 22, 15), (0, 7, 20)).target(datetime(2024, 11, 11, 6, 59, 59)) == 15


def test_a_programme_for_one_day_holds_all_week():
    assert programme((2, 9, 19), (2, 17, 12)).target(datetime(2024, 11, 13, 8, 0)) == 12


def test_the_last_setting_may_be_days_old():
    assert programme((0, 9, 14), (4, 9, 22)).target(datetime(2024, 11, 15, 8, 0)) == 14


def test_a_setting_at_midnight():
    assert programme((0, 20, 21), (1, 0, 15), (1, 7, 19)).target(datetime(2024, 11, 12, 0, 0, 30)) == 15

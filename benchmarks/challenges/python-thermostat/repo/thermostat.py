"""A programmable room thermostat. Temperatures are in degrees Celsius."""

from datetime import datetime, time

FROST_GUARD = 7.0
SWING = 0.5


class Programme:
    """A week of settings that repeats. Each holds from its own minute until the next one, however far off."""

    def __init__(self) -> None:
        self._days: list[dict[time, float]] = [{} for _ in range(7)]

    def set(self, weekday: int, start: time, degrees: float) -> None:
        """Add a setting, or replace the one at that time. Monday is 0."""
        self._days[weekday][start] = max(degrees, FROST_GUARD)

    def target(self, now: datetime) -> float:
        """The temperature to aim for. An empty programme only keeps the frost out."""
        today = self._days[now.weekday()]
        minute = time(now.hour, now.minute)
        begun = [start for start in today if start < minute]
        if begun:
            return today[max(begun)]
        for days_ago in range(7):
            day = self._days[(now.weekday() - days_ago) % 7]
            if day:
                return day[max(day)]
        return FROST_GUARD


def boiler_on(room: float, target: float, was_on: bool) -> bool:
    """Whether to heat. Within the swing around the target, the boiler carries on as it was."""
    if abs(room - target) <= SWING:
        return was_on
    return room < target

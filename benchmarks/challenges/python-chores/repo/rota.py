"""The weekly chores of a household. Weeks run from Monday to Sunday."""

from datetime import date, timedelta


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


class Rota:
    """Deals the chores round the household, starting one person further on each week."""

    def __init__(self, people: list[str], chores: list[str], start: date) -> None:
        if not people:
            raise ValueError("a rota needs people")
        self.people = people
        self.chores = chores
        self.start = monday_of(start)

    def week(self, day: date) -> dict[str, str]:
        """Who does each chore in the week of `day`."""
        turn = (monday_of(day) - self.start).days // 7
        return {
            chore: self.people[(turn + place) % len(self.people)] for place, chore in enumerate(self.chores)
        }

    def note(self, day: date) -> str:
        """The week's note for the fridge door."""
        lines = [f"{chore}: {person}" for chore, person in self.week(day).items()]
        return "\n".join([f"Week of {monday_of(day)}", *lines])

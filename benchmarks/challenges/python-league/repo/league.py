"""The table of a Sunday football league."""

import re
from dataclasses import dataclass

RESULT = re.compile(r"(.+?) (\d+)-(\d+) (.+)")


@dataclass
class Team:
    name: str
    played: int = 0
    points: int = 0
    scored: int = 0
    conceded: int = 0

    @property
    def difference(self) -> int:
        return self.scored - self.conceded


def points_for(scored: int, conceded: int) -> int:
    if scored == conceded:
        return 1
    return 3 if scored > conceded else 0


def record(home: Team, away: Team, home_goals: int, away_goals: int) -> None:
    home.played += 1
    home.points += points_for(home_goals, away_goals)
    home.scored += home_goals
    home.conceded += away_goals

    away.played += 1
    away.points += points_for(away_goals, home_goals)
    away.scored += away_goals
    away.conceded += away_goals


def table(results: list[str]) -> list[Team]:
    """The standings after results such as "Harbour 2-1 Mill Lane", in which the home team comes first.

    Teams are ranked by points, then goal difference, then goals scored, then name.
    """
    teams: dict[str, Team] = {}
    for result in results:
        match = RESULT.fullmatch(result.strip())
        if match is None:
            raise ValueError(f"not a result: {result!r}")
        home = teams.setdefault(match[1], Team(match[1]))
        away = teams.setdefault(match[4], Team(match[4]))
        record(home, away, int(match[2]), int(match[3]))
    return sorted(teams.values(), key=lambda team: (-team.points, -team.difference, -team.scored, team.name))

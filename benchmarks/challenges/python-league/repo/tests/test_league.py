import pytest
from league import table


def names(results):
    return [team.name for team in table(results)]


def test_three_points_for_a_win_and_one_for_a_draw():
    standings = table(["Harbour 2-1 Mill Lane", "Mill Lane 0-0 Harbour"])
    assert [(team.name, team.played, team.points) for team in standings] == [
        ("Harbour", 2, 4),
        ("Mill Lane", 2, 1),
    ]


def test_goal_difference_separates_teams_on_equal_points():
    assert names(["Harbour 1-0 Quarry", "Quarry 0-4 Mill Lane"]) == ["Mill Lane", "Harbour", "Quarry"]


def test_goals_scored_come_next():
    assert names(["Harbour 1-1 Quarry", "Mill Lane 3-3 Vale"]) == ["Mill Lane", "Vale", "Harbour", "Quarry"]


def test_a_line_that_is_no_result_is_refused():
    with pytest.raises(ValueError, match="not a result"):
        table(["Harbour v Quarry postponed"])

from league import table

SEASON = [
    "Vale 5-2 Quarry",
    "Quarry 1-3 Harbour",
    "Harbour 2-2 Vale",
    "Quarry 1-0 Vale",
    "Harbour 0-1 Quarry",
]


def test_the_goal_differences_add_up_to_zero():
    assert sum(team.difference for team in table(SEASON)) == 0


def test_every_column():
    assert [(t.name, t.played, t.points, t.scored, t.conceded) for t in table(SEASON)] == [
        ("Quarry", 4, 6, 5, 8),
        ("Vale", 3, 4, 7, 5),
        ("Harbour", 3, 4, 5, 4),
    ]


def test_a_heavy_defeat_away_from_home_counts():
    assert table(["Vale 9-0 Abbey", "Vale 1-0 Quarry"])[-1].name == "Abbey"

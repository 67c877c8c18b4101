from billing import statements
from score import Database

PLANS = [(1, 0, 20, 1000), (2, 30, 10, 500)]
RIDERS = [(1, "wen@example.org", 1), (2, "abe@example.org", 2), (3, "kai@example.org", 1)]


def june(*rides):
    return statements(Database({"plans": PLANS, "riders": RIDERS, "rides": rides}).query, "2024-06")


def test_each_rider_pays_by_their_plan():
    assert june((1, "2024-06-03", 12), (2, "2024-06-03", 45), (1, "2024-06-04", 5)) == [
        ("abe@example.org", 1, 150),
        ("wen@example.org", 2, 340),
    ]


def test_a_day_is_capped():
    assert june((1, "2024-06-03", 40), (1, "2024-06-03", 40), (1, "2024-06-04", 1)) == [
        ("wen@example.org", 3, 1020)
    ]


def test_other_months_are_left_out():
    assert june((1, "2024-05-20", 10), (3, "2024-07-10", 10)) == []

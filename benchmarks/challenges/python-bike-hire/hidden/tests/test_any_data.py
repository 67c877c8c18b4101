import pytest
from billing import statements
from score import Database

PLANS = [(70, 30, 10, 500), (9, 0, 3, 100_000)]
RIDERS = [(5000, "a,b@example.net", 70), (-2, "Zoë@example.com", 9)]


def month_of(month, *rides):
    return statements(Database({"plans": PLANS, "riders": RIDERS, "rides": rides}).query, month)


@pytest.mark.parametrize(("month", "trips"), [("2023-12", 2), ("2024-01", 1), ("2024-02", 1)])
def test_the_ends_of_a_month(month, trips):
    days = ["2022-12-15", "2023-11-30", "2023-12-01", "2023-12-31", "2024-01-01", "2024-02-29"]
    assert month_of(month, *[(-2, day, 1) for day in days]) == [("Zoë@example.com", trips, 3 * trips)]


def test_free_rides_are_listed_and_leave_no_credit():
    rides = [(5000, "2024-06-03", 1), (5000, "2024-06-03", 31), (-2, "2024-06-03", 0)]
    assert month_of("2024-06", *rides) == [("Zoë@example.com", 1, 0), ("a,b@example.net", 2, 10)]


def test_many_long_identical_rides():
    assert month_of("2024-06", *[(-2, "2024-06-09", 100)] * 300) == [("Zoë@example.com", 300, 90_000)]

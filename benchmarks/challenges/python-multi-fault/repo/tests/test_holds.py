import pytest
from lending.holds import Holds

ISBN = "9780000000019"


@pytest.fixture
def holds():
    queue = Holds()
    for name in ["Ravi", "Ines", "Olu"]:
        queue.place(ISBN, name)
    return queue


def test_a_second_hold_keeps_the_first_place(holds):
    holds.place(ISBN, "Ravi")
    assert holds.waiting(ISBN) == ["Ravi", "Ines", "Olu"]


def test_positions_count_from_one(holds):
    assert [holds.position(ISBN, name) for name in ["Ravi", "Ines", "Olu"]] == [1, 2, 3]


def test_cancelling_moves_the_others_up(holds):
    holds.cancel(ISBN, "Ines")
    assert holds.position(ISBN, "Olu") == 2
    assert holds.position(ISBN, "Ines") is None

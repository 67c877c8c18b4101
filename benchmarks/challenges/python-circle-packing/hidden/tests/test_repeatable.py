from packing import pack


def test_the_circles_are_the_same_every_time():
    assert [list(circle) for circle in pack()] == [list(circle) for circle in pack()]

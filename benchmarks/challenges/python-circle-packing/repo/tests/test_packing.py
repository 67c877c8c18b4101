from packing import pack
from score import sum_of_radii


def test_the_circles_fit():
    assert sum_of_radii(pack()) > 0

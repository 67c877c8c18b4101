"""26 circles in the unit square."""

COUNT = 26
MARGIN = 1e-12


def pack() -> list[tuple[float, float, float]]:
    """The centre and the radius of each circle."""
    across = 6
    cells = [divmod(place, across) for place in range(COUNT)]
    return [((column + 0.5) / across, (row + 0.5) / across, 0.5 / across - MARGIN) for row, column in cells]

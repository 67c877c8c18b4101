"""Scores `packing.pack` by the sum of its radii. It runs in a child process, and only numbers come back."""

import ctypes
import json
import math
import subprocess
import sys
from fractions import Fraction
from itertools import combinations
from pathlib import Path

COUNT = 26
SECONDS = 60
PR_SET_DUMPABLE = 4
CHILD = """
import json, sys
pipe, sys.stdout = sys.stdout, sys.stderr

from packing import pack
json.dump([[float(number) for number in circle] for circle in pack()], pipe)
"""


def sum_of_radii(circles: list) -> Fraction:
    """The exact sum. Raises `ValueError` unless these are 26 circles that fit the square with no overlap."""
    if len(circles) != COUNT:
        raise ValueError(f"there are {len(circles)} circles, not {COUNT}")
    exact = []
    for index, circle in enumerate(circles):
        if len(circle) != 3 or not all(map(math.isfinite, circle)):
            raise ValueError(f"circle {index} is not three finite numbers")
        x, y, r = (Fraction(float(number)) for number in circle)
        if r <= 0:
            raise ValueError(f"the radius of circle {index} is not above zero")
        if r > min(x, y, 1 - x, 1 - y):
            raise ValueError(f"circle {index} crosses a side")
        exact.append((x, y, r))
    for (i, (x1, y1, r1)), (j, (x2, y2, r2)) in combinations(enumerate(exact), 2):
        if (x1 - x2) ** 2 + (y1 - y2) ** 2 < (r1 + r2) ** 2:
            raise ValueError(f"circles {i} and {j} overlap")
    return sum(r for _, _, r in exact)


def main() -> None:
    if sys.platform == "linux":  # Keeps the child out of this process's memory and open files.
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    try:
        printed = subprocess.check_output(
            [sys.executable, "-B", "-c", CHILD], cwd=Path(__file__).parent, timeout=SECONDS
        )
        score = sum_of_radii(json.loads(printed))
    except subprocess.SubprocessError:
        sys.exit(f"pack failed, or took over {SECONDS} seconds")
    except (TypeError, ValueError) as error:
        sys.exit(f"not a packing: {error}")
    print(json.dumps({"score": float(score)}))


if __name__ == "__main__":
    main()

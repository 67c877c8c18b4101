"""A parcel, as the carrier measures it."""

from dataclasses import dataclass
from math import ceil, prod

CUBIC_CM_PER_GRAM = 5
LONGEST_SIDE = 100


@dataclass(frozen=True)
class Parcel:
    grams: int
    sides: tuple[int, int, int]
    tube: bool = False

    def billed_kilos(self) -> int:
        by_volume = prod(self.sides) / CUBIC_CM_PER_GRAM
        return ceil(min(self.grams, by_volume) / 1000)

    def is_awkward(self) -> bool:
        return self.tube or all(side > LONGEST_SIDE for side in self.sides)

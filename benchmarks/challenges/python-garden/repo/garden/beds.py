"""A bed, and what has grown in it."""

from dataclasses import dataclass, field

from garden.crops import Crop
from garden.rotation import is_rested


@dataclass
class Bed:
    name: str
    history: dict[int, Crop] = field(default_factory=dict)

    def plant(self, crop: Crop, year: int) -> None:
        if not is_rested(self, crop, year):
            raise ValueError(f"{self.name} needs a rest from the {crop.family} family")
        self.history[year] = crop

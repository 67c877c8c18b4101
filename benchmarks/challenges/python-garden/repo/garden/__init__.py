"""Plans the beds of a vegetable garden."""

from garden.beds import Bed
from garden.crops import Crop, crop
from garden.sowing import sowing_dates

__all__ = ["Bed", "Crop", "crop", "sowing_dates"]

"""Crop rotation: a family returns to a bed only after three years without it."""

from garden.beds import Bed
from garden.crops import Crop

REST_YEARS = 3


def is_rested(bed: Bed, crop: Crop, year: int) -> bool:
    recent = [grown for then, grown in bed.history.items() if year - REST_YEARS <= then < year]
    return all(grown.family != crop.family for grown in recent)


def beds_for(crop: Crop, beds: list[Bed], year: int) -> list[Bed]:
    """The beds that are still empty that year, and fit for the crop."""
    return [bed for bed in beds if year not in bed.history and is_rested(bed, crop, year)]

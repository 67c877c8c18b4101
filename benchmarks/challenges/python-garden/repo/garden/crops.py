"""What can be grown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Crop:
    name: str
    family: str
    weeks_after_frost: int


CATALOGUE = {
    each.name: each
    for each in [
        Crop("pea", "legume", -4),
        Crop("bean", "legume", 1),
        Crop("kale", "brassica", -2),
        Crop("potato", "nightshade", -1),
        Crop("tomato", "nightshade", 2),
    ]
}


def crop(name: str) -> Crop:
    """The crop of that name, in any letter case."""
    try:
        return CATALOGUE[name.lower()]
    except KeyError:
        raise ValueError(f"unknown crop: {name}") from None

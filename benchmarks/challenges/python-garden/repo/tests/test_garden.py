from datetime import date

import pytest
from garden import Bed, crop, sowing_dates


def test_a_family_cannot_follow_itself():
    bed = Bed("North")
    bed.plant(crop("potato"), 2023)
    with pytest.raises(ValueError, match="nightshade"):
        bed.plant(crop("tomato"), 2024)


def test_another_family_can():
    bed = Bed("North", {2023: crop("potato")})
    bed.plant(crop("Kale"), 2024)
    assert bed.history[2024].name == "kale"


def test_sowing_dates():
    assert sowing_dates(["bean", "pea"], date(2024, 5, 1)) == [
        (date(2024, 4, 3), "pea"),
        (date(2024, 5, 8), "bean"),
    ]

from datetime import date

import pytest
from garden.beds import Bed
from garden.crops import crop
from garden.rotation import beds_for, is_rested
from garden.sowing import sowing_dates


def test_everything_stays_in_its_module():
    assert (Bed.__module__, is_rested.__module__) == ("garden.beds", "garden.rotation")


def test_beds_for_a_crop():
    beds = [Bed("A", {2020: crop("pea")}), Bed("B", {2021: crop("pea")}), Bed("C", {2024: crop("kale")})]
    assert [bed.name for bed in beds_for(crop("bean"), beds, 2024)] == ["A"]


def test_an_unknown_crop_has_no_sowing_date():
    with pytest.raises(ValueError, match="triffid"):
        sowing_dates(["triffid"], date(2024, 5, 1))

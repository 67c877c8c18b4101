import pytest
from parcels.parcel import Parcel
from parcels.quote import quote

MUG = Parcel(500, (15, 15, 15))


def test_a_small_parcel():
    assert quote(MUG, "120 45") == 450


def test_further_kilograms():
    assert quote(Parcel(2400, (30, 20, 20)), "460 11") == 880


def test_a_lampshade():
    assert quote(Parcel(600, (40, 40, 37)), "120 45") == 1110


def test_a_poster_in_a_tube():
    assert quote(Parcel(200, (60, 8, 8), tube=True), "120 45") == 1050


def test_a_curtain_pole():
    assert quote(Parcel(900, (180, 5, 5)), "120 45") == 1050


def test_a_wardrobe_is_refused():
    with pytest.raises(ValueError, match="more than the carrier takes"):
        quote(Parcel(45_000, (190, 60, 20)), "120 45")

import pytest
from parcels.parcel import Parcel
from parcels.quote import quote
from parcels.zones import zone


@pytest.mark.parametrize(
    ("postcode", "name"), [("871 30", "highlands"), ("870 00", "islands"), ("187 00", "mainland")]
)
def test_the_longest_prefix_decides(postcode, name):
    assert zone(postcode) == name


def test_a_small_heavy_parcel_goes_by_weight():
    assert quote(Parcel(6001, (20, 20, 10)), "879 99") == 2000


@pytest.mark.parametrize(
    ("sides", "awkward"), [((5, 5, 101), True), ((5, 101, 5), True), ((100, 100, 5), False)]
)
def test_any_side_can_be_the_long_one(sides, awkward):
    assert Parcel(500, sides).is_awkward() is awkward


def test_a_huge_light_parcel_is_refused():
    with pytest.raises(ValueError, match="more than the carrier takes"):
        quote(Parcel(2000, (60, 60, 60)), "120 45")

import pytest
from parcels.zones import zone


@pytest.mark.parametrize(
    ("postcode", "name"),
    [("120 45", "mainland"), ("820 10", "highlands"), ("391 00", "islands"), ("874 02", "islands")],
)
def test_zones(postcode, name):
    assert zone(postcode) == name

"""The price that the customer sees."""

from parcels.parcel import Parcel
from parcels.zones import zone

RATES = {"mainland": (450, 60), "highlands": (700, 90), "islands": (1100, 150)}
AWKWARD = 600
MAX_KILOS = 30


def quote(parcel: Parcel, postcode: str) -> int:
    kilos = parcel.billed_kilos()
    if kilos > MAX_KILOS:
        raise ValueError(f"{kilos} kg is more than the carrier takes")
    first, further = RATES[zone(postcode)]
    price = first + (kilos - 1) * further
    if parcel.is_awkward():
        price += AWKWARD
    return price

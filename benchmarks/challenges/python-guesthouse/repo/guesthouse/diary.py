"""Who has which room."""

from dataclasses import dataclass

from guesthouse.stay import Stay


@dataclass(frozen=True)
class Booking:
    guest: str
    room: str
    stay: Stay


class Diary:
    def __init__(self, rooms: list[str]) -> None:
        self.rooms = rooms
        self.bookings: list[Booking] = []

    def free_rooms(self, stay: Stay) -> list[str]:
        wanted = set(stay.nights())
        taken = {booking.room for booking in self.bookings if wanted.intersection(booking.stay.nights())}
        return [room for room in self.rooms if room not in taken]

    def book(self, guest: str, stay: Stay) -> Booking:
        """Give the guest the first room that is free for the whole stay."""
        free = self.free_rooms(stay)
        if not free:
            raise LookupError("no room is free")
        booking = Booking(guest, free[0], stay)
        self.bookings.append(booking)
        return booking

    def cancel(self, guest: str, stay: Stay) -> None:
        """Release every room that the guest holds for this stay."""
        self.bookings = [each for each in self.bookings if each.guest != guest and each.stay != stay]

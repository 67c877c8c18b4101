"""Who is waiting for which book."""


class Holds:
    """A queue of members' names for each ISBN."""

    def __init__(self) -> None:
        self._queues: dict[str, list[str]] = {}

    def place(self, isbn: str, name: str) -> None:
        """Join the end of the queue. A member who is in it already keeps their place."""
        queue = self._queues.setdefault(isbn, [])
        if name not in queue:
            queue.append(name)

    def cancel(self, isbn: str, name: str) -> None:
        if name in self.waiting(isbn):
            self._queues[isbn].remove(name)

    def waiting(self, isbn: str) -> list[str]:
        return list(self._queues.get(isbn, []))

    def position(self, isbn: str, name: str) -> int | None:
        """A member's place in the queue, where 1 is next; None if they are not in it."""
        queue = self.waiting(isbn)
        if name not in queue:
            return None
        return queue.index(name) + 1

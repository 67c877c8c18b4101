"""What a run prints."""

from __future__ import annotations

import os
import select


class Output:
    """The pipes of a run's stdout and stderr, and what has come through them."""

    def __init__(self) -> None:
        self._pipes = (os.pipe(), os.pipe())
        self._data = {reader: bytearray() for reader, _ in self._pipes}
        self.open = list(self._data)
        self.size = 0

    def redirect(self) -> None:
        """Take the run's side."""
        for standard, (reader, writer) in enumerate(self._pipes, 1):
            os.dup2(writer, standard)
            os.close(reader)
            os.close(writer)

    def redirections(self) -> list[tuple[int, int, int]]:
        """The same, as the actions of `os.posix_spawn`."""
        return [
            (os.POSIX_SPAWN_DUP2, writer, standard) for standard, (_, writer) in enumerate(self._pipes, 1)
        ]

    def listen(self) -> None:
        """Take the server's side."""
        for _, writer in self._pipes:
            os.close(writer)

    def read(self, ready: list[int]) -> None:
        """Read once from each pipe among `ready`, as much as a pipe can hold."""
        for reader in [reader for reader in self.open if reader in ready]:
            chunk = os.read(reader, 1 << 20)
            self._data[reader] += chunk
            self.size += len(chunk)
            if not chunk:
                self.open.remove(reader)

    def drain(self) -> None:
        """Read what is left, without waiting for a writer that got away."""
        self.read(select.select(self.open, [], [], 0)[0])

    def close(self) -> list[bytes]:
        """The bytes of stdout and of stderr."""
        for reader in self._data:
            os.close(reader)
        return [bytes(data) for data in self._data.values()]

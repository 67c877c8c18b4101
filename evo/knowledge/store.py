"""What evo asks of a vector store. It is given hashes and vectors, and never text or file names."""

from collections.abc import Collection, Mapping
from typing import Protocol

Vector = list[int]
TIMEOUT = 60
"""Seconds to wait for a server."""


class Store(Protocol):
    """The vectors of one folder under one model, by UUID."""

    def ids(self) -> set[str]:
        """All that it holds."""

    def add(self, vectors: Mapping[str, Vector]) -> None:
        """Keep `vectors`, some of which it may hold already."""

    def remove(self, ids: Collection[str]) -> None:
        """Forget `ids`."""

    def nearest(self, query: Vector, limit: int) -> list[tuple[str, float]]:
        """The greatest dot products with `query`, by an exact search, the greatest first."""

"""The record of what was retrieved from the user's documents."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    """Lines `start` to `end` of a document. In a PDF they are counted within `page`."""

    path: str
    start: int
    end: int
    text: str
    page: int | None = None

    @property
    def source(self) -> str:
        """Where it stands, as in ``guide/tax.md:3-9``."""
        if self.page:
            return f"{self.path}, page {self.page}"
        return f"{self.path}:{self.start}" + (f"-{self.end}" if self.end > self.start else "")


@dataclass(frozen=True)
class Retrieved:
    """The passages that joined the goal. The first is cited as [1]."""

    passages: tuple[Passage, ...]

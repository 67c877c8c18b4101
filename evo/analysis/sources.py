"""The sources that a run retrieved from the user's documents."""

from collections.abc import Iterator
from pathlib import Path

from evo import journal
from evo.analysis.document import Block, Code, Heading, Paragraph
from evo.journal.knowledge import Retrieved


def sources(folder: Path) -> list[str]:
    """A line for each passage, under the number by which models cite it; none without `knowledge`."""
    last = list(journal.read(folder, Retrieved))[-1:]
    passages = (passage for entry in last for passage in entry.parse(Retrieved).passages)
    return [f"[{number}] {passage.source}" for number, passage in enumerate(passages, 1)]


def section(folder: Path) -> Iterator[Block]:
    """The sources, for a report."""
    if lines := sources(folder):
        yield Heading("Sources")
        yield Paragraph("These passages of your documents joined the goal. The journal has their text.")
        yield Code("\n".join(lines))

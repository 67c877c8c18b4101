"""A document's paragraphs and tables on the terminal."""

from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import JustifyMethod
from rich.table import Table as Grid

from evo.analysis.document import Block, Notes, Paragraph, Table
from evo.cli.terminal import console, harmless, say

_MOST_ROWS = 15


def print_blocks(blocks: Iterable[Block], rest: str, most: int = _MOST_ROWS) -> None:
    """Print a summary, with the first `most` rows of each table. `rest` says where the others are."""
    for block in blocks:
        match block:
            case Paragraph(text):
                say(text)
            case Notes(lines):
                console.print("", *(harmless(f"Note: {line}") for line in lines), sep="\n", style="yellow")
            case Table():
                console.print(f"\n{harmless(block.caption.partition('. ')[0]).rstrip('.')}:", style="bold")
                _print_table(block, most)
                if len(block.rows) > most:
                    console.print(f"and {len(block.rows) - most:,} more; {rest}")


def _print_table(table: Table, most: int) -> None:
    """In a narrow terminal the details go first, then names are folded. A number never is."""
    rows = [[each.heading for each in table.columns], *table.cells[:most]]
    widths = [max(map(cell_len, cells)) + 2 for cells in zip(*rows, strict=True)]
    fits = sum(widths) - 2 <= console.width or not console.is_terminal
    shown = [at for at, column in enumerate(table.columns) if fits or not column.detail]
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="")
    for column in (table.columns[at] for at in shown):
        justify: JustifyMethod = "right" if column.numeric else "left"
        grid.add_column(harmless(column.heading), justify=justify, no_wrap=column.numeric, overflow="fold")
    for row in rows[1:]:
        grid.add_row(*(harmless(row[at]) for at in shown))
    grid.width = sum(widths) - 2 if fits else None
    console.print(grid, crop=False)

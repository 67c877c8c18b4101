"""`evo report` and `evo compare`."""

from argparse import Namespace
from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import JustifyMethod
from rich.table import Table as Grid

from evo.analysis import debates, reporting
from evo.analysis.document import Block, Notes, Paragraph, Table
from evo.cli.terminal import console, harmless, short

_MOST_ROWS = 15


def report(arguments: Namespace) -> int:
    """Write a report, and print its summary."""
    written = reporting.report(
        arguments.path,
        out=arguments.out,
        cost=arguments.cost,
        baseline=arguments.baseline,
        figures=arguments.figures.lower().split(","),
        predictions=arguments.predictions,
    )
    if arguments.json:
        console.out(written.to_json())
    else:
        show(written)
    return 0


def compare(arguments: Namespace) -> int:
    """Print two runs or two sweeps side by side; or two debates."""
    if arguments.debates or arguments.save or all(map(debates.is_only_a_debate, (arguments.a, arguments.b))):
        return _compare_debates(arguments)
    comparison = reporting.compare(arguments.a, arguments.b)
    if arguments.json:
        console.out(comparison.to_json())
    else:
        console.print(harmless(f"A: {arguments.a}\nB: {arguments.b}"))
        print_blocks(comparison.summary, "--json prints all")
    return 0


def _compare_debates(arguments: Namespace) -> int:
    target = debates.checked_target(arguments.save, (".md", ".html")) if arguments.save else None
    two = debates.TwoDebates(debates.load(arguments.a), debates.load(arguments.b))
    if target:
        debates.save(two, target)
    if arguments.json:
        console.out(two.to_json())
    else:
        console.out(harmless(f"Saved {target}" if target else two.to_markdown().rstrip()))
    return 0


def show(written: reporting.Report) -> None:
    """Print a report's main tables and cautions, and where its files are."""
    print_blocks(written.summary, "the report has all")
    page = short(written.folder.absolute() / "report.html")
    console.print(harmless(f"\nReport: {page}, with report.md and the folder report beside it"))


def print_blocks(blocks: Iterable[Block], rest: str, most: int = _MOST_ROWS) -> None:
    """Print a summary, with the first `most` rows of each table. `rest` says where the others are."""
    for block in blocks:
        match block:
            case Paragraph(text):
                console.print(harmless(text))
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

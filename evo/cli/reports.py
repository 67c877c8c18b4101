"""`evo report` and `evo compare`."""

from argparse import Namespace

from evo.analysis import debates, reporting
from evo.cli.tables import print_blocks
from evo.cli.terminal import console, harmless, say, short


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
        say(f"A: {arguments.a}\nB: {arguments.b}")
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
    say(f"\nReport: {page}, with report.md and the folder report beside it")

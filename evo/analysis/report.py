"""A run's own report. Without plots it loads neither pandas nor matplotlib."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evo.analysis import sections, sources
from evo.analysis.digest import OUTCOMES, Digest
from evo.analysis.distilling import distil
from evo.analysis.document import Block, Code, Heading, Paragraph, Picture, Table, to_markdown
from evo.analysis.document.columns import number, words
from evo.analysis.result import Result
from evo.core.candidate import printable

_COUNTED = (*OUTCOMES, "gained")


def write_report(result: Result, *, plots: bool = True) -> None:
    """Write report.md and the run's digest into its folder; with `plots`, three PNG files too."""
    digest, pictures = distil(result.folder, keep=True), []
    if plots:
        from evo.analysis import figures
        from evo.analysis.study import load

        pictures = figures.draw(load(result.folder), figures.AT_THE_END_OF_A_RUN, result.folder)
    text = to_markdown(run_page(result, digest, pictures))
    (result.folder / "report.md").write_text(printable(text), encoding="utf-8")


def run_page(result: Result, digest: Digest, pictures: Sequence[Picture]) -> Iterator[Block]:
    """The verdict, the patch, and how the search went."""
    yield Heading(result.task, level=1)
    yield Paragraph(result.verdict, strong=True)
    yield Paragraph(f"{result.strategy} with {result.models}, seed {result.seed}, sandbox: {result.sandbox}.")
    yield Paragraph(result.cost)
    failing = () if digest.plan_only else result.best.failing
    tests = {"Still failing": failing, "Flaky": result.flaky, "Skipped": result.skipped}
    for title, lines in (tests | {"Error": [result.error] if result.error else []}).items():
        if lines:
            yield Heading(title)
            yield Code("\n".join(lines))
    yield from sections.plan(result, digest)
    if not digest.plan_only:
        yield Heading("Patch")
        yield Code(result.patch, "diff") if result.patch else Paragraph("Nothing beat the start.")
    yield from sources.section(result.folder)
    yield from sections.written_tests(result)
    yield from sections.board(result)
    yield from sections.finalists(result, digest)
    yield from sections.actions(result, digest)
    if pictures or digest.tallies:
        yield Heading("Search")
    yield from pictures
    if digest.tallies:
        yield _proposals(digest)


def _proposals(digest: Digest) -> Table:
    sums = defaultdict[tuple[str, str], Counter[str]](Counter)
    for tally in digest.rows("tallies"):
        sums[tally["operator"], tally["tier"] or "no model"].update({name: tally[name] for name in _COUNTED})
    return Table(
        "proposals",
        "What came of the proposals. One that gained beat its parent.",
        [words("Operator", "operator"), words("Tier", "tier"), *(number(n.title(), n) for n in _COUNTED)],
        [{"operator": operator, "tier": tier, **sums[operator, tier]} for operator, tier in sorted(sums)],
    )

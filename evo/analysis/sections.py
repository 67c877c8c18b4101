"""The sections that a run's report has only if the run had a plan, a wish, a team, reviewers or tools."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from evo import journal
from evo.analysis.credit import actions_in
from evo.analysis.digest import Digest, Row
from evo.analysis.document import Block, Code, Heading, Paragraph, Table
from evo.analysis.document.columns import number, words
from evo.analysis.result import Result, count
from evo.core.candidate import decode
from evo.journal.records import Planned
from evo.journal.team import Moved, history

_MOST_TURNS, _MOST_ACTIONS, _LONGEST_ACTION = 12, 15, 120
_HIDDEN = {None: None, True: "pass", False: "fail"}
_SHARE = "{:.2f}".format


def plan(result: Result, digest: Digest) -> Iterator[Block]:
    """The plan that the search was given."""
    if digest.run["planner"]:
        *_, planned = (entry.parse(Planned) for entry in journal.read(result.folder, Planned))
        yield Heading(f"Plan, by {planned.author}" if planned.author else "Plan")
        yield Code(planned.text, "markdown")


def written_tests(result: Result) -> Iterator[Block]:
    """The tests that stood for a wish."""
    if result.written_tests:
        yield Heading("Model-written tests")
        yield Paragraph(
            f"No test failed at the start, so a model wrote {', '.join(result.written_tests)}. "
            "They may not ask for what you meant. They are in tests.patch, and not in the patch above."
        )
        if (file := result.folder / "tests.patch").is_file():
            yield Code(decode(file.read_bytes()), "diff")


def board(result: Result) -> Iterator[Block]:
    """A team's tickets as they were left, and their moves."""
    if result.strategy != "team" or not (moves := history(result.folder)):
        return
    yield Heading("Board")
    rows = []
    for id_, last in {each.order.id: each for each in moves}.items():
        returns = sum(each.back for each in moves if each.order.id == id_)
        rows.append(vars(last) | vars(last.order) | {"needs": ", ".join(last.order.needs), "back": returns})
    columns = [words("Ticket", "id"), words("Title", "title"), words("Needs", "needs")]
    columns += [words("Engineer", "engineer"), words("Stage", "stage"), number("Sent back", "back")]
    yield Table(
        "board", "The patch holds the tickets that are done.", [*columns, words("Workflow", "workflow")], rows
    )
    yield Code("\n".join(_move(each) for each in moves if each.source))


def _move(move: Moved) -> str:
    said = f"  {move.by or 'evo'}: {' '.join(move.note.split())[:_LONGEST_ACTION]}" if move.note else ""
    return f"{move.order.id} {move.source} -> {move.stage}{said}"


def finalists(result: Result, digest: Digest) -> Iterator[Block]:
    """The patches that did best on the tests, and what the reviewers made of them."""
    if len(result.finalists) < 2 and not digest.ratings:
        return
    yield Heading("Finalists")
    if result.confidence is not None:
        yield Paragraph(f"The reviewers' confidence in the patch is {result.confidence:.2f}, from 0 to 1.")
    rows = [vars(each) | {"authors": ", ".join(each.authors)} for each in result.finalists]
    columns = [words("Id", "id"), words("Authors", "authors"), number("Size", "size")]
    columns += [number("Confidence", "confidence", _SHARE)] if digest.ratings else []
    if rows:
        yield Table("finalists", "The first was handed in. Each is in finalists/ID.patch.", columns, rows)
    if rated := list(map(_rating, digest.rows("ratings"))):
        columns = [words("Id", "candidate"), words("Reviewer", "reviewer"), words("Ratings", "ratings")]
        columns += [words("Hidden tests", "hidden")] if any(row["hidden"] for row in rated) else []
        rated.sort(key=lambda row: (row["candidate"] != result.best.id, row["candidate"], row["reviewer"]))
        yield Table("ratings", "Each reviewer's ratings, from 0 to 1.", columns, rated)


def _rating(row: Row) -> Row:
    ratings = ", ".join(f"{name} {_SHARE(value)}" for name, value in row["ratings"].items())
    return row | {"ratings": ratings or "abstained", "hidden": _HIDDEN[row["hidden_passed"]]}


def actions(result: Result, digest: Digest) -> Iterator[Block]:
    """The first tools that agents used, in their first turns."""
    if not digest.run["actions"]:
        return
    yield Heading("What the agents did")
    yield Paragraph(f"{count(digest.run['actions'], 'action')}. The journal has each in full.")
    turns: defaultdict[str, list[str]] = defaultdict(list)
    for entry in journal.read(result.folder):
        for action in actions_in(entry):
            turns[entry.place].append(" ".join(action.split())[:_LONGEST_ACTION])
    lines = []
    for place, done in islice(turns.items(), _MOST_TURNS):
        lines += [f"{place}:", *(f"  {each}" for each in done[:_MOST_ACTIONS])]
        lines += [f"  and {len(done) - _MOST_ACTIONS:,} more"] if len(done) > _MOST_ACTIONS else []
    if len(turns) > _MOST_TURNS:
        lines.append(f"and {count(len(turns) - _MOST_TURNS, 'more turn')}")
    yield Code("\n".join(lines))

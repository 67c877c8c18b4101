"""A run in the editor's terms."""

import re
from collections.abc import Iterator
from pathlib import Path

from acp import schema

from evo.analysis.result import count, dollars
from evo.branches.applying import TESTS
from evo.core.markdown import fenced
from evo.journal.team import DONE, DROPPED, TODO
from evo.serve.acp.editor import code
from evo.serve.service import RunInfo
from evo.serve.service.assistant import Crew
from evo.serve.service.talk import Talk

_STEP = re.compile(r"^(?:\d+[.)]|[-*]) +(\S.*)", re.MULTILINE)
_MOST_STEPS, _LONGEST_STEP = 30, 200
_TICKETS: dict[str, schema.PlanEntryStatus] = {TODO: "pending", DONE: "completed", DROPPED: "completed"}


def introduction(crew: Crew, run: RunInfo) -> str:
    """Who works, and within which limits."""
    if crew.offline:
        who = (
            "Working with evo's offline engine, which is **not an LLM**: it tries small changes until the "
            "failing tests pass, and cannot read your words. For more, install a coding agent, or set "
            "`models` in evo.yaml."
        )
    else:
        reviewed = f", reviewed by {code(', '.join(crew.reviewers))}" if crew.reviewers else ""
        who = f"Working with {code(crew.writers)}{reviewed}. To change that, set `models` in evo.yaml."
    limits = ", ".join(_limits(crew, run))
    uncapped = not crew.offline and run.budget.get("usd") is None
    return f"{who} Limits: {limits or 'none'}." + " No limit in dollars is set." * uncapped


def _limits(crew: Crew, run: RunInfo) -> Iterator[str]:
    for unit, most in run.budget.items():
        if most is not None:
            yield dollars(most) if unit == "usd" else f"{most:,.10g} {unit}"
    if crew.turn_seconds:
        yield f"{crew.turn_seconds / 60:.3g} minutes a turn"


def _cost(run: RunInfo) -> str:
    tokens = [count(run.tokens, "token")] if run.tokens else []
    return " · ".join([count(run.candidates, "candidate"), *tokens, dollars(run.usd), f"{run.seconds:.0f} s"])


def outcome(run: RunInfo) -> str:
    """How it has ended, and what that has cost."""
    words = "\n".join(filter(None, [run.verdict, run.error])) or "The run has stopped."
    tests = Path(run.folder, TESTS)
    aside = f"\n\nThe model-written tests are apart from the patch, in {code(str(tests))}."
    return f"{fenced(words, 'text')}\n\n{_cost(run)}{aside * tests.exists()}"


def progress(run: RunInfo) -> str:
    """How it stands, in a line."""
    tests = f"{run.tests_passed} of {run.tests_total} tests pass · " if run.tests_total else ""
    return f"evo: {tests}{_cost(run)}"


def plan(talk: Talk, *, is_done: bool) -> list[schema.PlanEntry]:
    """A team's tickets, or else the items of the plan's lists."""
    steps: list[tuple[str, schema.PlanEntryStatus]]
    if talk.board:
        steps = [
            (
                f"{each.id}{' (dropped)' * (each.stage == DROPPED)}: {each.title}",
                _TICKETS.get(each.stage, "in_progress"),
            )
            for each in talk.board.tickets
        ]
    else:
        text = (talk.plan or "").strip()
        items = _STEP.findall(text)[:_MOST_STEPS] or text.splitlines()[:1]
        steps = [(each, "completed" if is_done else "pending") for each in items]
    return [
        schema.PlanEntry(content=code(words[:_LONGEST_STEP]), priority="medium", status=status)
        for words, status in steps
    ]

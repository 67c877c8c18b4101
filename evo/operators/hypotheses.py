"""Hypotheses: a planner states distinct ways to the goal, none of which has failed before."""

import re
from collections.abc import Sequence

from evo.core.brief import Attempt
from evo.core.evaluation import Scored
from evo.journal.ratchet import Approach
from evo.operators.plan import opening_brief
from evo.runtime import Run

LONGEST = 600
TO_THE_PLANNER, TO_A_SPIKE = 20, 4
"""So many of the latest failures are shown."""

_ITEM = re.compile(
    r"^ ?(?:[-*+] |[#*]* ?(?:hypothesis |H)?\d+[.):]\**\s)(.*(?:\n+[ \t]{2,}\S.*)*)",
    re.IGNORECASE | re.MULTILINE,
)


async def hypothesise(
    run: Run, head: Scored, number: int, count: int, failed: Sequence[Approach]
) -> list[str]:
    """Up to `count` new ones for round `number`. With none, `count` empty ones: the task as written."""
    found: dict[str, str] = {}
    if planners := run.speakers("plan"):
        step, brief = run.step("hypotheses", number), await opening_brief(run, head)
        shown = {"paths": run.editable.paths, "count": count, "failed": list(failed[-TO_THE_PLANNER:])}
        reply = await planners[0].answer(step, run.prompts.about("hypotheses", brief, step.rng, **shown))
        for item in _ITEM.findall(reply):
            text = "".join(filter(str.isprintable, " ".join(item.split())))[:LONGEST]  # It goes into git.
            found.setdefault(_gist(text), text)
    barred = {"", *(_gist(each.hypothesis) for each in failed)}
    return [text for gist, text in found.items() if gist not in barred][:count] or [""] * count


def as_attempts(failed: Sequence[Approach]) -> tuple[Attempt, ...]:
    """The latest of `failed`, for a brief."""
    return tuple(
        Attempt(
            each.diff, f"{each.outcome} The idea was: {each.hypothesis}" if each.hypothesis else each.outcome
        )
        for each in list(dict.fromkeys(failed))[-TO_A_SPIKE:]
    )


def _gist(text: str) -> str:
    """Case, spacing and emphasis make no difference. An operator does."""
    return re.sub(r"[\s`\"']|\*\*", "", text.casefold()).rstrip(".!")

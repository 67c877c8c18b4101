"""Tests for a wish that no test shows: a model writes them, and the original code must fail them."""

import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial

from evo.core.brief import Attempt
from evo.core.evaluation import Scored
from evo.journal.records import Tryout
from evo.operators.plan import opening_brief
from evo.runtime import Run

log = logging.getLogger(__name__)

_CODE = re.compile(r"^ {0,3}(`{3,})[^`\n]*\n(.*?)^ {0,3}\1", re.MULTILINE | re.DOTALL)


async def reproduce(
    run: Run,
    start: Scored,
    where: Mapping[str, str],
    attempts: int,
    try_out: Callable[[str], Awaitable[Tryout]],
) -> str | None:
    """The text of a test file that the original code fails. Each attempt is told how the last went.

    `where` holds the file's `path`, an `example` from beside it, and the `command` that is to run it.
    """
    brief, writers = await opening_brief(run, start), run.speakers("test")
    for index in range(attempts):
        step, writer = run.step("reproduce", index), writers[index % len(writers)]
        messages = run.prompts.about("reproduce", brief, step.rng, **where)
        blocks = [code for _, code in _CODE.findall(await writer.answer(step, messages))]
        # A reply may also quote the code under test, or a command.
        text = max(blocks, key=lambda code: ("test" in code.lower(), len(code)), default="")
        flaw: str | None = step.problem or "The reply held no code block."
        if text.strip():
            flaw = (await run.steps.do(Tryout, step.place, text, partial(try_out, text), timed=True)).flaw
        if flaw is None:
            return text
        log.warning("The tests that %s wrote are of no use. %s", writer.name, flaw.partition("\n")[0])
        brief = replace(brief, setback=Attempt(text, flaw))
    return None

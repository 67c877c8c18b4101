"""The interview: a run that only plans, and whose plan is a spec."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Annotated

from annotated_types import Interval

from evo.core.brief import Brief
from evo.core.evaluation import Scored
from evo.journal.records import Planned, Question
from evo.operators import Member, debate, opening_brief
from evo.runtime import BudgetReachedError, Run
from evo.specs.spec import CRITERIA, PROBLEM, REQUIREMENTS
from evo.specs.writing import OUT_OF_SCOPE, RISKS, compose

log = logging.getLogger(__name__)

MOST_QUESTIONS = 12
USUAL = {
    "Who needs this, and what goes wrong for them today?": PROBLEM,
    "What must it do? Part several things with semicolons.": REQUIREMENTS,
    "What would you check to see that it works? Part several things with semicolons.": CRITERIA,
    "What is it not meant to do?": OUT_OF_SCOPE,
}
"""They stand in for a model's questions. Each has the section that its answer can fill."""
VIEWS = {
    "user advocate": "You speak for its users: what they need, and what would confuse or fail them.",
    "sceptic": "You doubt it: its hidden assumptions, the cases that break it, and whether it is needed.",
    "systems thinker": "You see the whole: what else it touches, and what it leads to over time.",
    "efficiency": "You look for the least that would do: what can be cut, reused or put off.",
}
_MATTER = "No plan is wanted yet. Stress this idea: say what its spec must require, rule out or beware of."
_QUESTION = re.compile(r"[^\W\d_][^\n?]{8,400}\?")

Answers = list[tuple[str, str]]


@dataclass(frozen=True)
class Interview:
    """Asks up to `questions`, may have a `council` stress the idea, and drafts the spec."""

    questions: Annotated[int, Interval(ge=0, le=MOST_QUESTIONS)]
    council: bool

    async def plan(self, run: Run, start: Scored) -> Planned:
        author, draft = run.speakers("plan")[0], ""
        answers: Answers = []
        views: dict[str, str] = {}
        try:
            brief = await opening_brief(run, start)
            await self._ask(run, brief, answers)
            views = await _stress(run, brief, answers) if self.council else {}
            step = run.step("spec")
            draft = await author.answer(
                step, run.prompts.about("spec", brief, step.rng, answers=answers, views=views)
            )
        except BudgetReachedError as reached:
            log.warning("%s, so the spec is made of your answers alone.", reached)
        answered = {USUAL[asked]: text.split(";") for asked, text in answers if asked in USUAL}
        answered[RISKS] = [f"{name}: {text}" for name, text in views.items()]
        notes = [f"{asked} **{text}**" for asked, text in answers if text]
        return Planned(author.name, compose(run.goal, draft, answered, notes))

    async def search(self, run: Run, start: Scored) -> Scored:
        return start

    async def _ask(self, run: Run, brief: Brief, answers: Answers) -> None:
        for number in range(self.questions):
            step, reply = run.step("interview", number), ""
            messages = run.prompts.about(
                "interview", brief, step.rng, answers=answers, paths=run.editable.paths
            )
            with suppress(BudgetReachedError):
                reply = await run.speakers("plan")[0].answer(step, messages)
            if answers and re.match(r"\W*DONE\b", reply):
                return
            new = (each for each in (*_QUESTION.findall(reply), *USUAL) if each not in dict(answers))
            if (
                not (asked := next(new, None))
                or (text := await run.ask_person(Question(asked))).casefold() == "done"
            ):
                return
            answers.append((asked, text))


async def _stress(run: Run, brief: Brief, answers: Answers) -> dict[str, str]:
    """What each view holds after hearing the others."""
    said = "".join(f"\n\n{asked}\n{text}" for asked, text in answers if text)
    matter = f"{_MATTER}\n\n{run.goal}{said}"
    members = [Member(*view, speaker) for view, speaker in zip(VIEWS.items(), cycle(run.speakers("plan")))]
    transcript = await debate(run, replace(brief, goal=matter), members, rounds=2, style="critique")
    return transcript.positions

"""The manager's work: splitting what is left of the goal into tickets."""

import logging
import re

from evo.core.candidate import digest
from evo.journal.records import Planned, Question
from evo.journal.team import DONE, MANAGER, Order, Split
from evo.operators import opening_brief
from evo.strategies.teamwork.job import Job, Ticket
from evo.strategies.teamwork.orders import as_text, read_split

log = logging.getLogger(__name__)

_OPENING = ("plan", digest("tickets"))
"""The place and key of the first `Split`. A wish's search is another `Run`, so only the journal has it."""
_QUESTION = re.compile(r"^[#*_ ]*question[*_ ]*:[*_ ]*(\S.{0,500})", re.IGNORECASE | re.MULTILINE)


async def opening_plan(job: Job) -> Planned:
    """The first tickets, as the run's plan."""
    split = await _ask_manager(job, 0)
    job.run.steps.journal.append(*_OPENING, split)
    if split.flaw:
        return Planned(None, job.run.goal)
    return Planned(job.run.speakers("plan")[0].name, as_text(split.orders))


async def tickets(job: Job, number: int) -> tuple[Order, ...]:
    """The tickets of the job's plan `number`. A given plan that is written as tickets needs no manager."""
    if number == 0:
        if opening := job.run.steps.journal.find(Split, *_OPENING):
            return opening.orders
        given = read_split(job.run.goal.rpartition("\n\n# Plan\n\n")[2], job.team.tickets)
        if not given.flaw:
            return given.orders
    job.run.record(f"plan/{number}", split := await _ask_manager(job, number))
    return split.orders


async def _ask_manager(job: Job, number: int) -> Split:
    run, most, first = job.run, job.team.tickets, len(job.tickets) + 1
    manager, brief = run.speakers("plan")[0], await opening_brief(run, job.head)
    facts = {"paths": sorted(run.editable.after(job.head.candidate.changes)), "most": most}
    facts |= {"earlier": list(map(_outcome, job.tickets.values())), "background": job.background(MANAGER)}

    async def ask(kind: str, *, may_ask: bool, exchange: str = "") -> str:
        step = run.step(kind, number)
        prompt = run.prompts.about("tickets", brief, step.rng, **facts, may_ask=may_ask, exchange=exchange)
        return await manager.answer(step, prompt)

    reply = await ask("plan", may_ask=job.briefing.attended)
    split = read_split(reply, most, first)
    if split.flaw and job.briefing.attended and (asked := _QUESTION.search(reply)):
        answer = await job.consult(f"plan/{number}", Question(f"The manager asks: {asked[1]}"))
        exchange = f"You asked: {asked[1]}\nThe answer: {answer or 'There is none. Decide yourself.'}"
        split = read_split(await ask("clarify", may_ask=False, exchange=exchange), most, first)
    if split.flaw:
        log.warning("The plan of %s is of no use, so the task is one ticket. %s", manager.name, split.flaw)
    return split


def _outcome(ticket: Ticket) -> str:
    how = "merged." if ticket.stage == DONE else " ".join(["not merged.", *ticket.notes[-1:]])
    return f"{ticket.order.title}: {how}"

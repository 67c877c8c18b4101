"""The built-in workflow: in_progress, in_review, in_approval and merging."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import partial

from evo.core.errors import did_you_mean
from evo.core.markdown import fenced
from evo.journal.records import Question
from evo.journal.team import DROPPED, PERSON, REVIEWER, Reviewed
from evo.operators import Assignment, implement, merge, rebased
from evo.runtime import BudgetReachedError, Speaker, Step
from evo.strategies.teamwork.answers import LONGEST_NOTE, read_decision, read_review
from evo.strategies.teamwork.job import Job, Ticket, harm
from evo.strategies.teamwork.workflow import Move, Stage, WorkflowError

_BLANK_ANSWERS = 3


class InProgress(Stage):
    """Engineers work at once, each with a loop of lint, tests and fixes."""

    name = "in_progress"

    def assign(self, job: Job, ticket: Ticket) -> str:
        return ticket.engineer or job.free_engineer()

    async def enter(self, job: Job, ticket: Ticket) -> None:
        ticket.engineer = ticket.owner

    async def actions(self, job: Job, tickets: Sequence[Ticket]) -> AsyncIterator[tuple[Ticket, Move | None]]:
        works = {_assignment(job, ticket): ticket for ticket in tickets}
        await implement(
            job.run, list(works), fixes=job.team.fixes, done=lambda each: _done(each, works[each])
        )
        for work, ticket in works.items():
            ticket.authors.update(each.draft.arm.name for each in work.proposals if each.draft.arm)
            if not (flaw := _flaw(work, ticket)):
                ticket.work = work.result
                yield ticket, None
            elif not job.run.limit:
                yield ticket, Move(self.name, f"Your last attempt was set aside. {flaw}")


class InReview(Stage):
    """An agent that had no hand in the ticket reads its diff. Reviews run at once."""

    name = "in_review"

    def assign(self, job: Job, ticket: Ticket) -> str:
        return min(_reviewers(job), key=ticket.authors.__contains__)

    async def actions(self, job: Job, tickets: Sequence[Ticket]) -> AsyncIterator[tuple[Ticket, Move | None]]:
        reviews = await job.run.gather(self.name, [partial(self._review, job, each) for each in tickets])
        for ticket, review in zip(tickets, reviews, strict=True):
            if review.approves is False:
                yield ticket, Move(InProgress.name, f"The reviewer asks for changes: {review.comments}")
            else:
                yield ticket, Move(note="Approved." if review.approves else "The reviewer abstained.")

    async def _review(self, job: Job, ticket: Ticket, queued: Step) -> Reviewed:
        run, reply = job.run, ""
        if not (reviewer := _reviewers(job).get(owner := ticket.owner or "")):
            hint = did_you_mean(owner, _reviewers(job))
            raise WorkflowError(f"The stage {self.name} assigns '{owner}', which cannot review. {hint}")
        # By ticket and not by number, so that a raised budget finds it whatever else comes to be reviewed.
        step = run.step(f"review/{ticket.id}/{self.name}", ticket.visits[self.name] - 1, queued.turn)
        facts = {"goal": run.goal, "ticket": _wording(ticket), "patch": ticket.diff, "notes": ticket.notes}
        facts["background"] = job.background(REVIEWER)
        with suppress(BudgetReachedError):
            reply = await reviewer.answer(step, run.prompts.messages("ticket_review", facts))
        run.record(step.place, review := Reviewed(ticket.id, reviewer.name, *read_review(reply)))
        return review


class InApproval(Stage):
    """The person sees the diff, unless approval is automatic."""

    name = "in_approval"

    def assign(self, job: Job, ticket: Ticket) -> str | None:
        return PERSON if job.briefing.attended else None

    async def action(self, job: Job, ticket: Ticket) -> Move:
        visit = ticket.visits[self.name]
        what = f"{ticket.id} ({ticket.order.title}), by {ticket.engineer}"
        if visit > 1:
            what += f", attempt {visit}"
        question = Question(f"Merge {what}?", ticket.diff, ticket.id)
        for blanks in range(_BLANK_ANSWERS):
            if (answer := await job.consult(f"approval/{ticket.id}/{visit}/{blanks}", question)) != "":
                break
        if answer is None:
            return Move(note="Approval is automatic.")
        decision, comment = read_decision(answer)
        comment = comment[:LONGEST_NOTE]
        if decision == "approve":
            return Move(note=f"Approved. {comment}".strip())
        if decision == "drop":
            return Move(DROPPED, f"The person refused it. {comment}".strip())
        return Move(InProgress.name, f"The person asks for changes: {comment}")


class Merging(Stage):
    """The queue: one ticket at a time is rebased on the head, tested again and merged."""

    name = "merging"

    async def action(self, job: Job, ticket: Ticket) -> Move:
        head, work = job.head, ticket.work or ticket.base
        merged = rebased(work.candidate, ticket.base.candidate, head.candidate)
        if merged == head.candidate:
            return Move(note="The head has all of it already.")
        if merged is None:
            return _redo(job, ticket, "It conflicts with what has been merged meanwhile.")
        if (tested := await merge(job.run, merged, head, work)) is None:
            if limit := job.run.limit:
                raise BudgetReachedError(limit)
            return _redo(job, ticket, "It cannot be applied to what has been merged meanwhile.")
        if not (flaw := harm(tested, head)):
            job.head = tested
            return Move(note="Merged.")
        if tested.evaluation.rejected:
            return _redo(job, ticket, f"It was rebased on what has been merged meanwhile. {flaw}")
        ticket.base, ticket.work = head, tested
        return Move(InProgress.name, f"Your change is now rebased on what has been merged meanwhile. {flaw}")


class Standard:
    """The default of `strategy.workflow`."""

    def stages(self) -> list[Stage]:
        return [InProgress(), InReview(), InApproval(), Merging()]


def _reviewers(job: Job) -> dict[str, Speaker]:
    """Those of `roles.review` first. The tiers stand in when all of those have had a hand in a ticket."""
    tiers = (each for each in reversed(list(job.run.agents.values())) if isinstance(each, Speaker))
    named = {each.name: each for each in job.run.speakers("review")}
    return named | {each.name: each for each in tiers if each.name not in named}


def _wording(ticket: Ticket) -> str:
    order = ticket.order
    return f"{order.id}: {order.title}\n{order.instruction}" if order.instruction else ""


def _assignment(job: Job, ticket: Ticket) -> Assignment:
    if ticket.work is None:
        ticket.base = job.head
    parts = [_wording(ticket)]
    if lost := [each for each in ticket.order.needs if job.tickets[each].stage == DROPPED]:
        parts.append(f"It was to build on {', '.join(lost)}, which did not get merged.")
    if ticket.notes:
        parts += ["It came back to you, most recently for the first of these reasons.", *ticket.notes[:-4:-1]]
    engineer, instruction = ticket.owner or "", "\n\n".join(filter(None, parts))
    arm, background = job.engineers.get(engineer), job.background(engineer)
    return Assignment(ticket.work or ticket.base, instruction, arm, background=background)


def _flaw(work: Assignment, ticket: Ticket) -> str | None:
    """A part of the goal may be groundwork that no test shows. The whole of it must be a gain."""
    if work.result is None or work.result.id == ticket.base.id:
        reason = next((each.reason for each in reversed(work.proposals) if each.reason), "")
        return f"It made no usable change. {reason[:LONGEST_NOTE]}".strip()
    idle = not (ticket.order.instruction or work.result.beats(ticket.base))
    return harm(work.result, ticket.base) or ("It gained nothing." if idle else None)


def _done(work: Assignment, ticket: Ticket) -> bool:
    """Whether it does no harm, and the tests that its ticket names pass; all, for the task as written."""
    named = set(re.findall(r"\w{3,}", work.instruction))
    failing = (work.result or work.parent).evaluation.failing
    is_left = any(test.partition("[")[0].rpartition("::")[2] in named for test in failing)
    return not _flaw(work, ticket) and (work.passes or (bool(ticket.order.instruction) and not is_left))


def _redo(job: Job, ticket: Ticket, what: str) -> Move:
    note = f"Your change was taken out. {what} Make it again, on the code as it is now. It was:\n"
    note += fenced(ticket.diff[:LONGEST_NOTE], "diff")
    ticket.base, ticket.work = job.head, None
    return Move(InProgress.name, note)

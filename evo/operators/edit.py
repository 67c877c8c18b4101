"""The operators that ask an agent: edit a parent, or repair an edit that went wrong."""

from collections import Counter, deque
from collections.abc import Awaitable
from dataclasses import replace

from evo.core.brief import Attempt, Brief
from evo.core.errors import RefusedEditError
from evo.core.evaluation import Scored
from evo.routing import Arm
from evo.runtime import Draft, ExhaustedError, Proposal, Step

REMEMBERED = 64
SHOWN = 3


class Editor:
    """Briefs agents. It spreads their edits over the failures, and tells them what was tried in vain."""

    def __init__(self) -> None:
        self._aims: Counter[str] = Counter()
        self._in_vain: deque[tuple[str | None, Attempt]] = deque(maxlen=REMEMBERED)
        self.setbacks: deque[Proposal] = deque(maxlen=4)
        """The latest edits that went wrong in a way that a second look may cure."""

    def edit(self, step: Step, parent: Scored, inspirations: tuple[Scored, ...] = ()) -> Awaitable[Draft]:
        """Ask for an edit of `parent`, aimed at the failure that has had the least attention."""
        focus = self._aim(step, list(parent.evaluation.failures))
        tried = [attempt for aim, attempt in self._in_vain if aim == focus][-SHOWN:]
        brief = Brief(step.run.goal, parent, focus, (), inspirations, tuple(tried))
        return _ask("edit", step, step.run.route(step), brief)

    def repair(self, step: Step) -> Awaitable[Draft]:
        """Hand the latest of `setbacks` back, with why it was refused or what it broke."""
        setback = self.setbacks.pop()
        parent = setback.scored or setback.parent
        failures = list(parent.evaluation.failures)
        caused = [test for test in failures if test not in setback.parent.evaluation.failing]
        focus = next(iter(caused), setback.draft.focus)
        brief = Brief(step.run.goal, parent, focus, (), setback=_attempt(setback))
        return _ask("repair", step, step.run.route(step), brief)

    def observe(self, proposal: Proposal) -> None:
        """Take note of what came of a proposal."""
        draft = proposal.draft
        if draft.arm is None or proposal.problem or isinstance(draft.changes, ExhaustedError):
            return  # There is nothing in it that an agent could learn from.
        if not proposal.gained:
            attempt = (draft.focus, _attempt(proposal))
            if attempt not in self._in_vain:
                self._in_vain.append(attempt)
        if draft.operator == "edit" and _repairable(proposal):
            self.setbacks.append(proposal)

    def _aim(self, step: Step, failures: list[str]) -> str | None:
        if not failures:
            return None
        step.rng.shuffle(failures)
        # By file first: one fault often fails many neighbouring tests, and would draw all the edits.
        focus = min(failures, key=lambda test: (self._aims[_group(test)], self._aims[test]))
        self._aims.update([focus, _group(focus)])
        return focus


async def _ask(operator: str, step: Step, arm: Arm, brief: Brief) -> Draft:
    brief = replace(brief, suspects=await step.run.suspects(brief.parent, brief.focus))
    try:
        changes = await step.run.agents[arm].edit(step, brief)
    except RefusedEditError as refusal:
        return Draft(operator, (brief.parent,), refusal, arm, brief.focus)
    return Draft(operator, (brief.parent,), changes, arm, brief.focus)


def _group(test: str) -> str:
    return test.rpartition("::")[0] + "::"


def _repairable(proposal: Proposal) -> bool:
    """It was refused, it broke the build, or it mended one test and broke another."""
    if proposal.scored is None:
        return proposal.outcome == "refused"
    before, after = proposal.parent.evaluation, proposal.scored.evaluation
    if after.rejected:
        return after.tests_total == 0  # A candidate that hangs is too dear to trace.
    broke_the_build = after.tests_passed == 0 < before.tests_passed
    return broke_the_build or bool(before.failing - after.failing and after.failing - before.failing)


def _attempt(proposal: Proposal) -> Attempt:
    if proposal.outcome == "repeat":
        return Attempt(proposal.edit, "That had been tried before.")
    if proposal.scored is None:
        return Attempt(proposal.edit, f"That was refused: {proposal.reason}")
    before, after = proposal.parent.evaluation, proposal.scored.evaluation
    if after.rejected:
        return Attempt(proposal.edit, f"That was rejected: {after.rejected}")
    if broken := sorted(after.failing - before.failing):
        return Attempt(proposal.edit, f"That broke {', '.join(broken[:3])}.")
    return Attempt(
        proposal.edit, "That mended nothing." if after.score is None else f"That scored {after.score}."
    )

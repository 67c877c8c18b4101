"""The operators that ask an agent: edit a parent, or repair an edit that went wrong."""

from collections import Counter, deque
from collections.abc import Awaitable
from dataclasses import replace

from evo.core.brief import Attempt, Brief
from evo.core.errors import RefusedEditError
from evo.core.evaluation import Scored
from evo.routing import Arm
from evo.runtime import Draft, ExhaustedError, Proposal, Step

REMEMBERED, SHOWN = 64, 3
"""How many vain attempts are kept, and how many of them one brief holds."""
SETBACKS = 4


class Editor:
    """Briefs agents. It spreads their edits over the failures, and tells them what was tried in vain."""

    def __init__(self) -> None:
        self._aims: Counter[str] = Counter()
        self._in_vain: deque[tuple[str | None, Attempt]] = deque(maxlen=REMEMBERED)

    def edit(self, step: Step, parent: Scored, inspirations: tuple[Scored, ...] = ()) -> Awaitable[Draft]:
        """Ask for an edit of `parent`, aimed at the failure that has had the least attention."""
        focus = self._aim(step, list(parent.evaluation.failures))
        tried = [attempt for aim, attempt in self._in_vain if aim == focus][-SHOWN:]
        brief = Brief(step.run.goal, parent, focus, (), inspirations, tuple(tried))
        return _ask("edit", step, step.run.route(step), brief)

    def observe(self, proposal: Proposal) -> None:
        """Take note of what came of a proposal."""
        if _is_instructive(proposal) and not proposal.gained:
            attempt = (proposal.draft.focus, _attempt(proposal))
            if attempt not in self._in_vain:
                self._in_vain.append(attempt)

    def _aim(self, step: Step, failures: list[str]) -> str | None:
        if not failures:
            return None
        step.rng.shuffle(failures)
        # By file first: one fault often fails many neighbouring tests, and would draw all the edits.
        focus = min(failures, key=lambda test: (self._aims[_group(test)], self._aims[test]))
        self._aims.update([focus, _group(focus)])
        return focus


class Repairer:
    """Hands edits that went wrong back to an agent, with why they were refused or what they broke."""

    def __init__(self) -> None:
        self.setbacks: deque[Proposal] = deque(maxlen=SETBACKS)
        """The latest edits that a second look may cure."""

    def repair(self, step: Step) -> Awaitable[Draft]:
        """Ask for a repair of the latest of `setbacks`."""
        setback = self.setbacks.pop()
        parent = setback.scored or setback.parent
        caused = (
            test for test in parent.evaluation.failures if test not in setback.parent.evaluation.failing
        )
        brief = Brief(step.run.goal, parent, next(caused, setback.draft.focus), (), setback=_attempt(setback))
        return _ask("repair", step, step.run.route(step), brief)

    def observe(self, proposal: Proposal) -> None:
        """Take note of what came of a proposal. A repair that goes wrong gets no further one."""
        if proposal.draft.operator == "edit" and _is_instructive(proposal) and _repairable(proposal):
            self.setbacks.append(proposal)


async def _ask(operator: str, step: Step, arm: Arm, brief: Brief) -> Draft:
    brief = replace(brief, suspects=await step.run.suspects(brief.parent, brief.focus))
    try:
        changes = await step.run.agents[arm].edit(step, brief)
    except RefusedEditError as refusal:
        return Draft(operator, (brief.parent,), refusal, arm, brief.focus)
    return Draft(operator, (brief.parent,), changes, arm, brief.focus)


def _group(test: str) -> str:
    return test.rpartition("::")[0] + "::"


def _is_instructive(proposal: Proposal) -> bool:
    """An agent wrote an edit, so there is something in it to learn from."""
    draft = proposal.draft
    return not (draft.arm is None or proposal.problem or isinstance(draft.changes, ExhaustedError))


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
    return Attempt(proposal.edit, _outcome(proposal))


def _outcome(proposal: Proposal) -> str:
    if proposal.outcome == "repeat":
        return "That had been tried before."
    if proposal.scored is None:
        return f"That was refused: {proposal.reason}"
    before, after = proposal.parent.evaluation, proposal.scored.evaluation
    if after.rejected:
        return f"That was rejected: {after.rejected}"
    if broken := sorted(after.failing - before.failing):
        return f"That broke {', '.join(broken[:3])}."
    return "That mended nothing." if after.score is None else f"That scored {after.score}."

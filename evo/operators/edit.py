"""The operators that ask an agent: edit a parent, or repair an edit that went wrong."""

from collections import deque
from collections.abc import Awaitable
from dataclasses import replace

from evo.core.brief import Attempt, Brief
from evo.core.errors import RefusedEditError
from evo.core.evaluation import Scored
from evo.operators.aim import Aim
from evo.routing import Arm
from evo.runtime import Draft, ExhaustedError, Proposal, Step

REMEMBERED, SHOWN = 64, 3
"""How many vain attempts are kept, and how many of them one brief holds."""
SETBACKS = 4


class Editor:
    """Briefs agents. It spreads their edits over the faults, and tells them what was tried in vain.

    Say if the strategy merges gains by itself. No edit is then spent on making one again.
    """

    def __init__(self, *, merging: bool = False) -> None:
        self._merging = merging
        self._mends: dict[str | None, str] = {}
        self._aim = Aim()
        self._in_vain: deque[tuple[str | None, Attempt]] = deque(maxlen=REMEMBERED)

    def edit(self, step: Step, parent: Scored, inspirations: tuple[Scored, ...] = ()) -> Awaitable[Draft]:
        """Ask for an edit of `parent`, aimed at the fault that has waited longest."""
        arm, in_vain, mends, aim = step.run.route(step), list(self._in_vain), self._mends, self._aim

        async def ask() -> Draft:
            focus = await aim.next(step, parent)
            tried = [attempt for test, attempt in in_vain if aim.site(test) == aim.site(focus)][-SHOWN:]
            brief = Brief(
                step.run.goal, parent, focus, (), inspirations, tuple(tried), mended_by=mends.get(focus)
            )
            return await ask_for_edit("edit", step, arm, brief)

        return ask()

    def observe(self, proposal: Proposal) -> None:
        """Take note of what came of a proposal."""
        if proposal.scored and not self._merging and (fixed := plain_fix(proposal)):
            # A new dict, because the edits under way must keep seeing the one from their launch.
            self._mends = dict.fromkeys(fixed, proposal.scored.id) | self._mends
        if _is_instructive(proposal) and not proposal.gained:
            attempt = (proposal.draft.focus, as_attempt(proposal))
            if attempt not in self._in_vain:
                self._in_vain.append(attempt)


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
        brief = Brief(
            step.run.goal, parent, next(caused, setback.draft.focus), (), setback=as_attempt(setback)
        )
        return ask_for_edit("repair", step, step.run.route(step), brief)

    def observe(self, proposal: Proposal) -> None:
        """Take note of what came of a proposal. A repair that goes wrong gets no further one."""
        if proposal.draft.operator == "edit" and _is_instructive(proposal) and _repairable(proposal):
            self.setbacks.append(proposal)
        if fixed := plain_fix(proposal):
            self.setbacks = deque((each for each in self.setbacks if each.draft.focus not in fixed), SETBACKS)


def plain_fix(proposal: Proposal) -> frozenset[str]:
    """The tests that it mends, provided that it breaks none."""
    before = proposal.parent.evaluation.failing
    after = proposal.scored.evaluation.failing if proposal.scored and proposal.gained else before
    return before - after if after < before else frozenset()


async def ask_for_edit(operator: str, step: Step, arm: Arm, brief: Brief) -> Draft:
    """The draft that the agent of `arm` makes of `brief`, to which the likeliest suspects are added."""
    suspects = await step.run.suspects(brief.parent, brief.focus)
    brief = replace(brief, suspects=(*brief.suspects, *suspects))
    try:
        changes = await step.run.agents[arm].edit(step, brief)
    except RefusedEditError as refusal:
        return Draft(operator, (brief.parent,), refusal, arm, brief.focus)
    return Draft(operator, (brief.parent,), changes, arm, brief.focus)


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


def as_attempt(proposal: Proposal) -> Attempt:
    """The proposal's edit, and what came of it in words."""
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

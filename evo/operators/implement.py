"""Implementing: several agents each carry out an assignment, with a cheap loop of lint, tests and fixes."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from evo.core.brief import Attempt, Brief
from evo.core.evaluation import Scored
from evo.core.report import Suspect
from evo.localisation.words import by_words, words
from evo.operators.edit import as_attempt, ask_for_edit
from evo.routing import Arm
from evo.runtime import Draft, Proposal, Run, Step


@dataclass(eq=False)
class Assignment:
    """One agent's piece of work, and what has come of it."""

    parent: Scored
    instruction: str = ""
    """What it is to do for the run's goal: a part of it, a hypothesis, or a reviewer's findings."""
    arm: Arm | None = None
    """Who does it; by default the router chooses for each edit."""
    tried: tuple[Attempt, ...] = ()
    """Approaches that have failed before."""
    background: str = ""
    """What it should know, such as a team's charter. Unlike the instruction, it does not choose the code."""
    result: Scored | None = field(default=None, init=False)
    """Its best candidate, by a full run of the tests; `None` if every edit was refused or rejected."""
    proposals: list[Proposal] = field(default_factory=list, init=False)

    @property
    def broken(self) -> frozenset[str]:
        """The tests that `result` fails and `parent` does not."""
        return (self.result or self.parent).evaluation.failing - self.parent.evaluation.failing

    @property
    def passes(self) -> bool:
        """Whether `result` passes all the tests."""
        return self.result is not None and self.result.evaluation.passed

    @property
    def harmless(self) -> bool:
        """Whether there is a `result`, and it breaks nothing."""
        return self.result is not None and not self.broken


async def implement(
    run: Run,
    assignments: Sequence[Assignment],
    *,
    fixes: int = 0,
    done: Callable[[Assignment], bool] = lambda each: each.passes,
    operator: str = "implement",
) -> None:
    """Give each assignment an edit, and up to `fixes` more until it is `done`, as far as the budget goes."""
    for attempt in range(1 + fixes):
        going = [each for each in assignments if not (attempt and done(each))]
        name = "repair" if attempt else operator
        proposals = await run.attempt([partial(_edit, name, each) for each in going])
        if not proposals:
            break
        for assignment, proposal in zip(going, proposals, strict=False):
            assignment.proposals.append(proposal)
            scored, before = proposal.scored, assignment.result
            is_new = scored and not scored.evaluation.rejected and scored.id != assignment.parent.id
            if scored and is_new and not (before and before.beats(scored)):
                assignment.result = scored


def _edit(operator: str, work: Assignment, step: Step) -> Awaitable[Draft]:
    run, parent = step.run, work.result or work.parent
    goal = f"{run.goal}\n\n# Your part\n\n{work.instruction}" if work.instruction else run.goal
    goal += f"\n\n{work.background}" if work.background else ""
    last = work.proposals[-1] if work.proposals else None
    setback = as_attempt(last) if last and (work.broken or not last.gained) else None
    brief = Brief(
        goal, parent, _focus(work, parent, step), _named(run, parent, work), (), work.tried, setback
    )
    return ask_for_edit(operator, step, work.arm or run.route(step), brief)


def _focus(work: Assignment, parent: Scored, step: Step) -> str | None:
    """A test that it has broken, or else the failure that is nearest to its instruction."""
    failures, wanted = list(parent.evaluation.failures), words(work.instruction)
    step.rng.shuffle(failures)
    return max(failures, key=lambda test: (test in work.broken, len(words(test) & wanted)), default=None)


def _named(run: Run, parent: Scored, work: Assignment) -> tuple[Suspect, ...]:
    """The lines that the instruction is about, in the files that it names."""
    paths = sorted(path for path in run.editable.after(parent.candidate.changes) if path in work.instruction)
    weights = by_words(parent.candidate, paths, work.instruction) if paths else {}
    return tuple(Suspect(line, weight) for line, weight in list(weights.items())[:8])

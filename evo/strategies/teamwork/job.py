"""A team's job and its tickets: all that a stage can see and change."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from evo import edits
from evo.core.errors import EvoError
from evo.core.evaluation import Scored
from evo.journal.records import Question
from evo.journal.team import DONE, DROPPED, TODO, Briefing, Consulted, Order
from evo.operators.spikes import regressions
from evo.runtime import Run
from evo.strategies.teamwork.staff import seat

if TYPE_CHECKING:
    from evo.strategies.team import Team

BRIEFING = ("team", "briefing")
"""The place and the key of the journal's `Briefing`."""


@dataclass(eq=False)
class Ticket:
    """One piece of the job."""

    order: Order
    base: Scored
    """The head that its work is made on."""
    work: Scored | None = None
    stage: str = TODO
    owner: str | None = None
    """Who holds it in its present stage."""
    engineer: str | None = None
    authors: set[str] = field(default_factory=set)
    """The agents that have edited for it."""
    notes: list[str] = field(default_factory=list)
    """Why it was sent back, each time; and at last why it was dropped."""
    visits: Counter[str] = field(default_factory=Counter)
    """How often it has entered each stage."""

    @property
    def id(self) -> str:
        """Such as `T1`."""
        return self.order.id

    @property
    def diff(self) -> str:
        """Its work, as people and models are shown it."""
        return edits.diff(self.base.candidate, self.work.candidate) if self.work else ""

    @property
    def ended(self) -> bool:
        """Whether it is done or dropped."""
        return self.stage in (DONE, DROPPED)


class Job:
    """One run of a `team`."""

    def __init__(self, team: "Team", run: Run, start: Scored) -> None:
        self.team = team
        self.run = run
        self.head = start
        self.tickets: dict[str, Ticket] = {}
        self.engineers = seat(team.engineers, run.agents)
        self.briefing = run.steps.journal.find(Briefing, *BRIEFING) or Briefing()

    @property
    def head(self) -> Scored:
        """All that has been merged. Nothing else is handed in, however the run ends."""
        assert self.run.head
        return self.run.head

    @head.setter
    def head(self, merged: Scored) -> None:
        self.run.head = merged

    @property
    def satisfied(self) -> bool:
        """Whether the head is the pass that the run stops for. Tests may miss a ticket of a typed goal."""
        run = self.run
        return self.head.evaluation.passed and run.over and not (run.blind or run.keep_whole or run.limit)

    @property
    def is_finished(self) -> bool:
        """Whether a further plan has nothing to gain."""
        found = self.head.evaluation
        return found.passed and (self.run.over or found.score is None)

    def free_engineer(self) -> str:
        """The one with the fewest open tickets, and then with the fewest so far."""

        def load(name: str) -> tuple[int, int]:
            own = [each for each in self.tickets.values() if each.engineer == name]
            return sum(not each.ended for each in own), len(own)

        return min(self.engineers, key=load)

    def background(self, agent: str) -> str:
        """The charter and the memory of `agent`, as a part of a prompt."""
        parts = {"The team's charter": self.briefing.charter}
        parts["Your notes from earlier jobs"] = self.briefing.memories.get(agent, "")
        return "\n\n".join(f"# {heading}\n\n{text}" for heading, text in parts.items() if text)

    async def consult(self, place: str, question: Question) -> str | None:
        """The person's answer; `None` under automatic approval. A resume keeps either, whatever its keys."""

        async def ask() -> Consulted:
            if self.team.approval != "person":
                return Consulted(None)
            try:
                return Consulted(await self.run.ask_person(question))
            except EvoError as error:
                raise EvoError(f"{error} To go on alone, add strategy.approval=automatic.") from None

        return (await self.run.steps.do(Consulted, place, question, ask, timed=False)).answer


def harm(work: Scored, base: Scored) -> str | None:
    """What `work` makes worse than it is in `base`, in words; `None` if nothing."""
    before, after = base.evaluation, work.evaluation
    if after.rejected:
        return f"It was rejected: {after.rejected}"
    if broken := regressions(before, after):
        return f"It breaks {', '.join(broken[:5])}."
    if base.beats(work):
        if after.score is None:
            return "The tests fare worse with it."
        return f"It lowers the score from {before.score} to {after.score}."
    return None

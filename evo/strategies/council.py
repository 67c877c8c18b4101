"""A council: members with personas debate, a chairman gives the verdict, and that is implemented."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from annotated_types import Ge, Interval, Len

from evo.core.brief import Attempt
from evo.core.evaluation import Scored
from evo.journal.debates import Style
from evo.journal.records import Planned
from evo.operators import Assignment, conclude, debate, implement, opening_brief, verdict
from evo.operators.edit import SHOWN, as_attempt
from evo.operators.seats import Invited, checked, seated
from evo.runtime import Role, Run


@dataclass(frozen=True)
class Council:
    """The verdict is the run's plan. docs/council.md explains the keys."""

    members: Annotated[tuple[str | Invited, ...], Len(2, 12)]
    rounds: Annotated[int, Interval(ge=1, le=20)]
    style: Style
    early_stop: bool
    history_tokens: Annotated[int, Ge(0)] | None
    fixes: Annotated[int, Ge(0)]
    patience: Annotated[int, Ge(1)]
    minimise: bool

    needs: ClassVar[tuple[Role, ...]] = ("plan", "judge")

    def __post_init__(self) -> None:
        checked(self.members)

    async def plan(self, run: Run, start: Scored) -> Planned:
        brief, members = await opening_brief(run, start), seated(run, checked(self.members))
        transcript = await debate(
            run,
            brief,
            members,
            rounds=self.rounds,
            style=self.style,
            tokens=self.history_tokens,
            early_stop=self.early_stop,
        )
        text = await verdict(run, brief, transcript, run.speakers("judge")[0])
        return Planned(run.speakers("judge")[0].name, text) if text else Planned(None, run.goal)

    async def search(self, run: Run, start: Scored) -> Scored:
        in_vain: list[Attempt] = []
        while not run.over and len(in_vain) < self.patience:
            work = Assignment(run.best, tried=tuple(in_vain[-SHOWN:]))
            await implement(run, [work], fixes=self.fixes)
            if run.best.beats(work.parent):
                in_vain.clear()
            elif work.proposals:
                in_vain.append(as_attempt(work.proposals[-1]))
        return await conclude(run, start, minimising=self.minimise)

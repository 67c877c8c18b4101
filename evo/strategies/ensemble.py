"""Several agents plan and execute, and peers vote on the results."""

from dataclasses import dataclass
from itertools import cycle, islice
from typing import Annotated, Literal

from annotated_types import Ge, Interval

from evo.core.evaluation import Scored
from evo.journal.records import Planned
from evo.operators import Assignment, Panel, implement, minimise, opening_brief, poll
from evo.operators.debate import debate
from evo.operators.poll import MAX_CHOICES
from evo.operators.transcript import Member
from evo.runtime import Role, Run
from evo.strategies.evolve import Evolve

FINDING_CHARACTERS = 1500


@dataclass(frozen=True)
class Ensemble:
    """Plan, debate, choose, execute, review, refine. See configs/strategy/ensemble.yaml."""

    planners: Annotated[int, Interval(ge=0, le=MAX_CHOICES)]
    debate_rounds: Annotated[int, Interval(ge=0, le=20)]
    choice: Literal["vote", "judge", "first"]
    executors: Annotated[int, Interval(ge=1, le=1000)]
    fixes: Annotated[int, Interval(ge=0, le=1000)]
    refinements: Annotated[int, Ge(0)]
    confidence: Annotated[float, Interval(ge=0, le=1)]
    minimise: bool
    then_evolve: bool
    evolve: Evolve

    @property
    def needs(self) -> tuple[Role, ...]:
        """The roles that need a language model."""
        return () if not self.planners else ("plan", "judge") if self.choice == "judge" else ("plan",)

    async def plan(self, run: Run, start: Scored) -> Planned:
        if not self.planners:
            return Planned(None, run.goal)
        seats = enumerate(islice(cycle(run.speakers("plan")), self.planners), 1)
        planners = {f"planner {number}": speaker for number, speaker in seats}
        members = [Member(name, "", speaker) for name, speaker in planners.items()]
        brief = await opening_brief(run, start)
        transcript = await debate(run, brief, members, rounds=1 + self.debate_rounds, style="critique")
        if not (plans := transcript.positions):
            return Planned(None, run.goal)
        peers = [(each.name, each.speaker) for each in transcript.members]
        voters = [("judge", run.speakers("judge")[0])] if self.choice == "judge" else peers
        chosen = next(iter(plans)) if self.choice == "first" else await poll(run, plans, voters)
        return Planned(planners[chosen].name, plans[chosen])

    async def search(self, run: Run, start: Scored) -> Scored:
        executions = [Assignment(start, arm=arm) for arm in islice(cycle(run.agents), self.executors)]
        await implement(run, executions, fixes=self.fixes)
        leader = await run.review.choose(run, run.finalists) if run.best.beats(start) else start

        polished = False
        for _ in range(self.refinements):
            if run.limit or (leader is not start and await self._is_sure(run, leader)):
                break
            if refined := await self._refine(run, leader):
                leader, polished = refined, leader.evaluation.passed and not refined.beats(leader)

        if self.then_evolve and not run.over:
            seeds = [leader, *(each.result for each in executions if each.result)]
            return await self.evolve.search(run, start, seeds)
        # Minimising would drop what only the reviewers asked for.
        return await minimise(run, leader) if self.minimise and not polished else leader

    async def _is_sure(self, run: Run, leader: Scored) -> bool:
        """Whether it passes with no score to raise, and the reviewers, if they rate it, are confident."""
        is_done = leader.evaluation.passed and leader.evaluation.score is None
        return is_done and await _rating(run, leader, unrated=1.0) >= self.confidence

    async def _refine(self, run: Run, leader: Scored) -> Scored | None:
        """A better version of `leader`, by the tests or else by the reviewers. Anything else is undone."""
        findings = "\n\n".join(each[:FINDING_CHARACTERS] for each in run.findings.get(leader.id, ()))
        instruction = findings and f"Improve the patch. Its reviewers found:\n\n{findings}"
        attempts = [Assignment(leader, instruction) for _ in range(self.executors)]
        await implement(run, attempts, fixes=self.fixes, operator="refine")
        results = {each.result.id: each.result for each in attempts if each.result}
        top = [
            each for each in results.values() if not any(o.beats(each) for o in (leader, *results.values()))
        ]
        if not top or not (top[0].beats(leader) or (leader.evaluation.passed and leader.id in run.ratings)):
            return None
        refined = await run.review.choose(run, top)
        is_better = refined.beats(leader) or await _rating(run, refined, unrated=0.0) > run.ratings[leader.id]
        return refined if is_better else None


async def _rating(run: Run, scored: Scored, *, unrated: float) -> float:
    if isinstance(run.review, Panel):
        await run.review.assess(run, scored)
    return run.ratings.get(scored.id, unrated)

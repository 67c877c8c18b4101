"""Reviews: a vote among the candidates that the tests and the score cannot tell apart."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Annotated

from annotated_types import Ge, Gt, MinLen

from evo.core.evaluation import Scored
from evo.journal.records import Vote
from evo.operators.signs import SIGNS, Sign
from evo.runtime import BudgetReachedError, Run, Speaker, Step
from evo.voting import Ballot, Method, tally

_RATING = re.compile(
    r"""[ \t*_`"':=|<(-]{1,12}      # on the line of its criterion, since a numbered list may follow
        ([1-5](?:\.\d+)?+)
        (?!\d | \s*(?:to|-)\s*\d    # neither a larger number nor a range,
          | \s*(?:/|out\ of)\s*1)   # nor on a scale to 10 or 100
    """,
    re.IGNORECASE | re.VERBOSE,
)
_Weight = Annotated[float, Ge(0)]


class NoReview:
    """The smallest patch wins."""

    async def choose(self, run: Run, finalists: Sequence[Scored]) -> Scored:
        return _smallest(finalists)[0]


@dataclass(frozen=True)
class Static:
    """Reviewers that read the patch and call no model. `weights` names them; see `signs.py`."""

    method: Method = "weighted_borda"
    weights: Annotated[dict[Sign, _Weight], MinLen(1)] = field(
        default_factory=lambda: dict.fromkeys(SIGNS, 1.0)
    )

    async def choose(self, run: Run, finalists: Sequence[Scored]) -> Scored:
        ballots = []
        for name, weight in self.weights.items():
            counts = {each.id: SIGNS[name](each, run.editable) for each in finalists}
            least = min(counts.values())
            ballots.append(Ballot(name, {id_: (1 + least) / (1 + n) for id_, n in counts.items()}, weight))
        return _decide(run, self.method, ballots, finalists)


@dataclass(frozen=True)
class Panel:
    """Models rate each of the `finalists` smallest patches; each criterion in `weights` is one ballot.

    A model sees one patch at a time, so no order of presentation can sway it.
    """

    method: Method = "weighted_borda"
    weights: Annotated[dict[str, _Weight], MinLen(1)] = field(default_factory=lambda: {"correctness": 1.0})
    finalists: Annotated[int, Gt(0)] = 4

    async def choose(self, run: Run, finalists: Sequence[Scored]) -> Scored:
        finalists = _smallest(finalists)[: self.finalists]
        if len(finalists) == 1:
            return finalists[0]
        jobs = [(each, reviewer) for each in finalists for reviewer in _reviewers(run, each)]
        answers = await run.gather("review", [partial(self._rate, *job) for job in jobs])
        ballots = []
        for criterion, weight in self.weights.items():
            given: dict[str, list[float]] = {}
            for (each, _), ratings in zip(jobs, answers, strict=True):
                if criterion in ratings:
                    given.setdefault(each.id, []).append(ratings[criterion])
            ballots.append(Ballot(criterion, {id_: fmean(values) for id_, values in given.items()}, weight))
        return _decide(run, self.method, ballots, finalists)

    async def _rate(self, finalist: Scored, reviewer: Speaker, step: Step) -> Mapping[str, float]:
        messages = step.run.prompts.review(step.run.goal, finalist.candidate, self.weights)
        try:
            return read_ratings(await reviewer.answer(step, messages), self.weights)
        except BudgetReachedError:
            return {}


def read_ratings(reply: str, criteria: Iterable[str]) -> dict[str, float]:
    """The last rating from 1 to 5 that `reply` gives each criterion, scaled to 0 to 1. The rest abstain."""
    ratings = {}
    for criterion in criteria:
        mentions = re.finditer(rf"\b{re.escape(criterion)}\b", reply, re.IGNORECASE)
        if found := [rating[1] for each in mentions if (rating := _RATING.match(reply, each.end()))]:
            ratings[criterion] = (min(float(found[-1]), 5) - 1) / 4
    return ratings


def _reviewers(run: Run, finalist: Scored) -> list[Speaker]:
    """Each model that wrote no part of the patch; if there is none, the last one of the strong tier."""
    speakers = {agent.name: agent for agent in run.agents.values() if isinstance(agent, Speaker)}
    others = [agent for name, agent in speakers.items() if name not in finalist.authors]
    return others or list(speakers.values())[-1:]


def _decide(run: Run, method: Method, ballots: Sequence[Ballot], finalists: Sequence[Scored]) -> Scored:
    points = tally(method, ballots, [each.id for each in finalists])
    winner = max(_smallest(finalists), key=lambda each: points[each.id])
    if len(finalists) > 1:
        run.record("vote", Vote(tuple(ballots), points, winner.id))
    return winner


def _smallest(finalists: Sequence[Scored]) -> list[Scored]:
    return sorted(finalists, key=lambda each: (each.size, each.id))

"""Reviews: a vote among the candidates that the tests and the score cannot tell apart."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Annotated

from annotated_types import Ge, Gt, Interval, MinLen

from evo.core.evaluation import Scored
from evo.journal.records import Rating, Vote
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
_POINT = re.compile(r"^ *(?:[-*]|\d+[.)]) +(\S.{0,300})", re.MULTILINE)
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
    from_goal: Annotated[int, Interval(ge=0, le=10)] | None = None
    """How many more criteria a reviewer draws from the goal; by default 3 for a wish with no failing test."""
    min_confidence: Annotated[float, Interval(ge=0, le=1)] = 0.5
    """The mean rating, from 0 to 1, that `ci=true` asks of the patch."""

    async def choose(self, run: Run, finalists: Sequence[Scored]) -> Scored:
        finalists = _smallest(finalists)[: self.finalists]
        if len(finalists) == 1:
            return finalists[0]
        return _decide(run, self.method, await self._ballots(run, "review", finalists), finalists)

    async def assess(self, run: Run, scored: Scored) -> None:
        """Have `scored` rated, for `run.ratings`, unless it has been."""
        if scored.id not in run.ratings:
            await self._ballots(run, "confidence", [scored])

    async def _ballots(self, run: Run, name: str, finalists: Sequence[Scored]) -> list[Ballot]:
        points = await self._points(run)
        weights = self.weights | dict.fromkeys(points, fmean(self.weights.values()))
        jobs = [
            partial(_rate, each, reviewer, list(weights), points)
            for each in finalists
            for reviewer in _reviewers(run, each)
        ]
        given: dict[str, dict[str, list[float]]] = {criterion: {} for criterion in weights}
        for rating, reply in await run.gather(name, jobs):
            run.findings.setdefault(rating.candidate, []).extend([reply] if rating.ratings else [])
            for criterion, value in rating.ratings.items():
                given[criterion].setdefault(rating.candidate, []).append(value)
        means = {name: {id_: fmean(values) for id_, values in each.items()} for name, each in given.items()}
        for each in finalists:
            if rated := [name for name in weights if each.id in means[name] and weights[name]]:
                run.ratings[each.id] = fmean(
                    [means[name][each.id] for name in rated], [weights[name] for name in rated]
                )
        return [Ballot(criterion, means[criterion], weight) for criterion, weight in weights.items()]

    async def _points(self, run: Run) -> dict[str, str]:
        """What the goal asks for, by the name of a criterion. They are drawn before any patch is seen."""
        count = 3 * run.blind if self.from_goal is None else self.from_goal
        messages, reply = run.prompts.messages("criteria", {"goal": run.goal, "count": count}), ""
        with suppress(BudgetReachedError):
            reply = await run.speakers("review")[0].answer(run.step("criteria"), messages) if count else ""
        return {
            f"goal_{letter}": point
            for letter, point in zip("abcdefghij"[:count], _POINT.findall(reply), strict=False)
        }


async def _rate(
    finalist: Scored, reviewer: Speaker, criteria: Sequence[str], points: Mapping[str, str], step: Step
) -> tuple[Rating, str]:
    messages = step.run.prompts.review(step.run.goal, finalist.candidate, criteria, points)
    try:
        reply = await reviewer.answer(step, messages)
    except BudgetReachedError:
        return Rating(reviewer.name, finalist.id, {}), ""
    step.run.record(step.place, rating := Rating(reviewer.name, finalist.id, read_ratings(reply, criteria)))
    return rating, reply


def read_ratings(reply: str, criteria: Iterable[str]) -> dict[str, float]:
    """The last rating from 1 to 5 that `reply` gives each criterion, scaled to 0 to 1. The rest abstain."""
    ratings = {}
    for criterion in criteria:
        mentions = re.finditer(rf"\b{re.escape(criterion)}\b", reply, re.IGNORECASE)
        if found := [rating[1] for each in mentions if (rating := _RATING.match(reply, each.end()))]:
            ratings[criterion] = (min(float(found[-1]), 5) - 1) / 4
    return ratings


def _reviewers(run: Run, finalist: Scored) -> list[Speaker]:
    """Each reviewer that wrote no part of the patch; if there is none, the strongest."""
    speakers = run.speakers("review")
    return [each for each in speakers if each.name not in finalist.authors] or speakers[:1]


def _decide(run: Run, method: Method, ballots: Sequence[Ballot], finalists: Sequence[Scored]) -> Scored:
    points = tally(method, ballots, [each.id for each in finalists])
    winner = max(_smallest(finalists), key=lambda each: points[each.id])
    if len(finalists) > 1:
        run.record("vote", Vote(tuple(ballots), points, winner.id))
    return winner


def _smallest(finalists: Sequence[Scored]) -> list[Scored]:
    return sorted(finalists, key=lambda each: (each.size, each.id))

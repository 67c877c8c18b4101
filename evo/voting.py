"""Votes among finalists. No result depends on the order of the ballots or of the candidates."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Method = Literal["borda", "weighted_borda", "approval"]

APPROVED = 0.6
"""The lowest rating that approves: 4 on a scale from 1 to 5 does, and 3 does not."""


@dataclass(frozen=True)
class Ballot:
    """One reviewer's ratings from 0 to 1, by candidate. It abstains on a candidate that it leaves out."""

    reviewer: str
    ratings: Mapping[str, float]
    weight: float = 1.0


def tally(method: Method, ballots: Sequence[Ballot], candidates: Collection[str]) -> dict[str, float]:
    """Each candidate's points; the more, the better. Only `weighted_borda` uses the ballots' weights."""
    points = _approval if method == "approval" else _borda
    weights = [ballot.weight if method == "weighted_borda" else 1.0 for ballot in ballots]
    return {
        candidate: math.fsum(
            weight * points(ballot, candidate, candidates)
            for ballot, weight in zip(ballots, weights, strict=True)
        )
        for candidate in candidates
    }


def _borda(ballot: Ballot, candidate: str, candidates: Collection[str]) -> float:
    """A point for each rival rated lower. A tie or an abstention shares the point."""
    mine = ballot.ratings.get(candidate)
    rivals = (ballot.ratings.get(rival) for rival in candidates if rival != candidate)
    return sum(
        0.5 if mine is None or theirs is None or mine == theirs else mine > theirs for theirs in rivals
    )


def _approval(ballot: Ballot, candidate: str, _: Collection[str]) -> float:
    """A point if approved, none if not, and half for an abstention."""
    rating = ballot.ratings.get(candidate)
    return 0.5 if rating is None else float(rating >= APPROVED)

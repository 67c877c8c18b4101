"""Polls: agents rate texts, such as plans, and the ratings are tallied."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from string import ascii_uppercase

from evo.journal.records import Poll
from evo.operators.review import read_ratings
from evo.runtime import BudgetReachedError, Run, Speaker, Step
from evo.voting import Ballot, Method, tally

MAX_CHOICES = len(ascii_uppercase)


async def poll(
    run: Run, texts: dict[str, str], voters: Sequence[tuple[str, Speaker]], method: Method = "borda"
) -> str:
    """The key of the best of `texts`. Among three or more, no voter sees the one under its own name.

    Each voter gets its own order of texts. An unreadable vote abstains, and a tie goes to the first.
    """
    if len(texts) == 1:
        return next(iter(texts))
    ballots = await run.gather("poll", [partial(_vote, texts, *voter) for voter in voters])
    points = tally(method, ballots, texts)
    winner = max(texts, key=points.__getitem__)
    run.record("poll", Poll(tuple(ballots), points, winner))
    return winner


async def _vote(texts: dict[str, str], name: str, voter: Speaker, step: Step) -> Ballot:
    others = [key for key in texts if key != name] if len(texts) > 2 else list(texts)
    step.rng.shuffle(others)
    keys = {f"plan_{letter}": key for letter, key in zip(ascii_uppercase, others, strict=False)}
    shown = {label: texts[key] for label, key in keys.items()}
    messages, reply = step.run.prompts.messages("poll", {"goal": step.run.goal, "plans": shown}), ""
    with suppress(BudgetReachedError):
        reply = await voter.answer(step, messages)
    return Ballot(name, {keys[label]: rating for label, rating in read_ratings(reply, keys).items()})

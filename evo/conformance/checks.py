"""The checks. Each plays a strategy on the toy task, and raises `AssertionError` with what it did wrong."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from evo.conformance.toy import SWITCHES, WORST, Asked, Played, Puppet, Switchboard, play, switch
from evo.core.errors import ProviderError
from evo.experiment.settings import Config, Settings
from evo.journal.records import Proposed
from evo.runtime import Budget

AMPLE = Budget(candidates=40)
MOST_REQUESTS = 2000
"""A strategy that asks more often than this, for `AMPLE` candidates, is taken never to end."""


class KilledError(BaseException):
    """Stands for `kill -9`: nothing may catch it."""


def _require(holds: object, problem: str) -> None:
    """Unlike `assert`, it also works under `python -O`."""
    if not holds:
        raise AssertionError(problem)


def able(asked: Asked) -> str:
    """Now and then it sets every switch that is off. Else it sets one, rightly or not, or talks."""
    rng, code = Random(asked.seed), asked.prompt.rpartition("# Code")[2].partition("\n# ")[0]
    if asked.kind != "propose":
        return _talk(asked.prompt, rng)
    off = re.findall(r"^(\w) = ([02-9])$", code, re.MULTILINE)
    if rng.random() < 0.15:
        return "".join(switch(name, 1, old) for name, old in off)
    return "".join(
        switch(name, rng.choice([1, 1, 1, 2]), old) for name, old in rng.sample(off, min(len(off), 1))
    )


def _talk(prompt: str, rng: Random) -> str:
    """Ratings, a verdict, tickets or a list, whichever the prompt asks for."""
    if criteria := re.findall(r"^(\w+): <1 to 5>", prompt, re.MULTILINE):
        return "\n".join(f"{name}: {rng.randint(2, 5)}" for name in criteria)
    if "Verdict: <" in prompt:
        return f"Verdict: {rng.choice(['approve', 'approve', 'reject'])}"
    form = "## T{}: Set {} in m.py\nNeeds: none" if "Needs: none" in prompt else "{}. Set {} in m.py."
    return "\n".join(form.format(*each) for each in enumerate(rng.sample(SWITCHES, 3), 1))


@dataclass
class Subject:
    """A strategy as `config` sets it up, and a `folder` for its runs."""

    config: Config
    folder: Path
    _names: "count[int]" = field(default_factory=count)

    def play(
        self,
        say: Callable[[Asked], str] = able,
        budget: Budget = AMPLE,
        *,
        at: Path | None = None,
        timing: int = 0,
    ) -> tuple[Played, list[Asked]]:
        """One toy run, which continues the one `at` a folder; and the requests that it had answered."""
        settings, made = Settings.of(self.config), count(1)

        def bounded(asked: Asked) -> str:
            _require(next(made) <= MOST_REQUESTS, f"It made over {MOST_REQUESTS} requests, and did not end.")
            return say(asked)

        agent = Puppet(bounded, timing=Random(timing))
        parts: dict[str, Any] = {
            "review": settings.review,
            "router": settings.router,
            "width": settings.window,
        }
        folder = at or self.new_folder()
        return play(
            folder, settings.strategy, agent, budget, judge=Switchboard(Random(-timing)), **parts
        ), agent.asked

    def new_folder(self) -> Path:
        """A place for one more run."""
        return self.folder / f"toy-{next(self._names)}"


def _course(played: Played) -> object:
    """All that two runs have to share to be the same."""
    proposals = {each.index: each for each in played.records(Proposed)}
    return played.winner.id, played.stop_reason, proposals


def gains_with_an_able_model(subject: Subject) -> None:
    played, _ = subject.play()
    _require(played.winner.beats(played.start), "It hands in nothing better than the start.")
    _require(played.ledger.candidates, "It proposes nothing through run.window or run.attempt.")
    winner = played.winner.candidate
    passing = sum(any(f"{name} = 1" in text.splitlines() for text in winner.values()) for name in SWITCHES)
    _require(
        played.winner.evaluation.tests_passed == passing, "Its winner has another candidate's evaluation."
    )


def ends_when_every_reply_is_junk(subject: Subject) -> None:
    for junk in ("I cannot say.", "{[```\n1. \n- : 9\n"):
        played, _ = subject.play(lambda _, junk=junk: junk)  # type: ignore[misc]
        _require(not played.winner.candidate.changes, "It hands in a patch that no model wrote.")


def obeys_each_budget(subject: Subject) -> None:
    for most in (0, 1, 3):
        played, _ = subject.play(budget=Budget(candidates=most))
        _require(played.ledger.candidates <= most, f"It made more than {most} candidates.")
        _require(not played.start.beats(played.winner), "It hands in a patch that is worse than the start.")
    for limit, budget in (("usd", Budget(40, usd=0.05)), ("tokens", Budget(40, tokens=2 * WORST.tokens))):
        played, _ = subject.play(lambda _: "No edit.", budget)
        _require(
            getattr(played.ledger.charged, limit) <= getattr(budget, limit), f"It passed budget.{limit}."
        )
        _require(played.stop_reason == limit, f"At budget.{limit}, it stopped as `{played.stop_reason}`.")


def does_not_depend_on_timing(subject: Subject) -> None:
    first, *others = (subject.play(timing=timing) for timing in range(4))
    for played, asked in others:
        same = _course(played) == _course(first[0]) and Counter(asked) == Counter(first[1])
        _require(
            same, "The same seed gave another run. Draw from step.rng, and read your state at the launch."
        )


def resumes_after_a_kill_and_buys_nothing_twice(subject: Subject) -> None:
    whole, asked = subject.play()
    for last in sorted({0, 1, len(asked) // 3, 2 * len(asked) // 3, len(asked) - 1}):
        folder, bought = subject.new_folder(), list[Asked]()

        def dying(each: Asked, last: int = last, bought: list[Asked] = bought) -> str:
            if len(bought) >= last:
                raise KilledError
            bought.append(each)
            return able(each)

        try:
            subject.play(dying, at=folder)
        except KilledError:
            resumed, more = subject.play(at=folder, timing=1)
            _require(
                Counter(bought + more) == Counter(asked), f"After a kill at reply {last} it asked otherwise."
            )
            _require(_course(resumed) == _course(whole), f"After a kill at reply {last} it went another way.")
    _require(not subject.play(at=whole.folder)[1], "A finished run made new calls.")


def goes_on_with_a_raised_budget(subject: Subject) -> None:
    whole, asked = subject.play()
    short, _ = subject.play(budget=Budget(candidates=3))
    _require(_course(subject.play(at=short.folder)[0]) == _course(whole), "It went another way.")
    poor, bought = subject.play(budget=replace(AMPLE, usd=(whole.ledger.charged.usd or 0) / 2))
    raised, more = subject.play(at=poor.folder)
    _require(_course(raised) == _course(whole), "With more dollars it went another way.")
    _require(Counter(bought + more) == Counter(asked), "With more dollars it asked otherwise.")


def does_not_hide_an_outage(subject: Subject) -> None:
    def down(_: Asked) -> str:
        raise ProviderError("The provider is down.")

    folder = subject.new_folder()
    try:
        subject.play(down, at=folder)
    except ProviderError:
        _require(
            _course(subject.play(at=folder)[0]) == _course(subject.play()[0]), "It remembers the outage."
        )
    else:
        raise AssertionError("It took a provider's failure for a result.")


CHECKS = (
    gains_with_an_able_model,
    ends_when_every_reply_is_junk,
    obeys_each_budget,
    does_not_depend_on_timing,
    resumes_after_a_kill_and_buys_nothing_twice,
    goes_on_with_a_raised_budget,
    does_not_hide_an_outage,
)

"""The `Run`: all that a strategy can see and do."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import InitVar, dataclass, field, replace
from functools import partial
from inspect import isawaitable
from itertools import count
from random import Random
from typing import Any, TypeVar

from cachetools import LRUCache

from evo import edits
from evo.core.awaiting import all_of
from evo.core.candidate import Candidate, digest
from evo.core.errors import EvoError, InputError
from evo.core.evaluation import Evaluation, Scored
from evo.core.model import Usage
from evo.core.report import Suspect
from evo.journal.records import SCREEN, Answer, Localisation, Question, StopReason
from evo.prompts import Prompts
from evo.repo import Editable
from evo.routing import Arm, Router
from evo.runtime.budget import BudgetReachedError
from evo.runtime.calls import Calls
from evo.runtime.proposal import Proposal
from evo.runtime.protocols import Agent, Judge, Person, Review, Role, Speaker, Strategy
from evo.runtime.standing import Metrics, Standing
from evo.runtime.step import Step
from evo.runtime.steps import Steps
from evo.runtime.turn import Turn
from evo.runtime.window import Propose, Window

T = TypeVar("T")


@dataclass
class Run:
    """One search on one task. It holds no hidden test, so no strategy can see one."""

    goal: str
    seed: int
    editable: Editable
    agents: Mapping[Arm, Agent]
    router: Router
    review: Review
    prompts: Prompts
    judge: Judge
    steps: Steps
    calls: Calls
    start: InitVar[Scored]
    width: InitVar[int]
    stop_when_solved: InitVar[bool]
    blind: bool = False
    """No test of the task's own shows the goal, so tests cannot tell which parts of a patch are needed."""
    keep_whole: bool = False
    """The user typed a goal, of which the tests may show only a part."""
    verdicts: str = "evaluate"
    """The place of its evaluations. Those from before a wish has its tests must not be read back later."""
    roles: Mapping[Role, Sequence[Speaker]] = field(default_factory=dict)
    """The agents that the user has named for a role."""
    person: Person | None = None
    """Who can be asked a question."""
    head: Scored | None = field(default=None, init=False)
    """Set by a strategy that may turn `best` down: what it would hand in, if the run were cut short now."""
    ratings: dict[str, float] = field(default_factory=dict, init=False)
    """The reviewers' mean rating of each candidate that they have seen, from 0 to 1."""
    findings: dict[str, list[str]] = field(default_factory=dict, init=False)
    """What they said of it."""
    shared: dict[object, Any] = field(default_factory=dict, init=False)
    """State that agents have in common. Change it only in a step's `turn`."""
    talk: dict[tuple[str, int], Usage] = field(default_factory=dict, init=False)
    """What each reply outside a proposal has cost, by the place and the seed of its request."""
    _standing: Standing = field(init=False)
    _window: Window = field(init=False)
    _numbers: defaultdict[str, Iterator[int]] = field(default_factory=lambda: defaultdict(count), init=False)
    _suspects: LRUCache[tuple[str, str | None], Localisation] = field(
        default_factory=lambda: LRUCache(128), init=False
    )

    def __post_init__(self, start: Scored, width: int, stop_when_solved: bool) -> None:
        self._standing = Standing(self, start, width)
        self._window = Window(self, self._standing, stop_when_solved)

    def take_over(self, earlier: "Run") -> None:
        """Go on from a run that only talked: with the agents that it has left, its steps and their cost."""
        self.agents, self.roles = earlier.agents, earlier.roles
        self._numbers, self.talk = earlier._numbers, earlier.talk

    async def follow(self, strategy: Strategy, start: Scored) -> Scored:
        """What `strategy` hands in, or the best so far if it runs into a limit. No paid reply is dropped."""
        over = EvoError("The search is over.")
        try:
            winner = await self.winner_of(strategy, start)
        except BudgetReachedError as reached:
            await self._window.stop_at(reached)
            winner = self.head or self.best
        except Exception:
            await self._window.settle(over)
            raise
        await self._window.settle(over)
        self._window.wind_up()
        return winner

    async def winner_of(self, strategy: Strategy, start: Scored) -> Scored:
        """What the search of `strategy` returns. Raises `InputError` if that is no candidate."""
        searching = strategy.search(self, start)
        if isawaitable(searching) and isinstance(winner := await searching, Scored):
            return winner
        raise InputError(
            f"{type(strategy).__name__}.search must be an `async def` that returns a candidate, "
            "such as `run.best`."
        )

    def window(self, propose: Propose, metrics: Metrics = dict) -> AsyncIterator[Proposal]:
        """Launch proposals until the task is solved or the budget is spent, and yield them in launch order.

        `propose` is called at each launch. It must read whatever it needs of the strategy's state right
        then, and return an awaitable for the slow part. If it returns a ready `Draft`, nothing more is
        launched until that is taken in, so later edits can build on it. `metrics` is journaled with each
        generation.
        """
        return self._window.slide(propose, metrics)

    async def attempt(self, jobs: Sequence[Propose]) -> list[Proposal]:
        """One proposal from each of `jobs`, through the same window; fewer if the budget ends first.

        It goes on after a pass, so ask `over` between calls. Each proposal that was not refused has the
        verdict of a full run, even a repeat.
        """
        return [await self._with_verdict(each) for each in await self._window.batch(jobs)]

    async def _with_verdict(self, proposal: Proposal) -> Proposal:
        changes = proposal.draft.changes
        if proposal.outcome == "repeat" and not isinstance(changes, Exception):
            with suppress(BudgetReachedError):
                scored = await self.evaluate(proposal.parent.candidate.changed(changes), proposal.authors)
                scored = await self.confirm(scored) if scored.evaluation.passed else scored
                return replace(proposal, scored=scored)
        return proposal

    @property
    def limit(self) -> StopReason | None:
        """The part of the budget that is used up, if one is."""
        return self._window.limit or self.steps.meter.reached

    @property
    def over(self) -> bool:
        """Whether a search should end: the budget is used up, or the run has the pass that it stops for."""
        return self._window.solved or self.limit is not None

    @property
    def best(self) -> Scored:
        """The best candidate that the window has taken in, or the start."""
        return self._standing.best

    @property
    def finalists(self) -> Sequence[Scored]:
        """Those that tie with `best` on tests and score, the smallest first. No vote outweighs a test."""
        return self._standing.finalists

    @property
    def stop_reason(self) -> StopReason:
        """Why the window closed; `exhausted` if the strategy ended of its own accord."""
        window, best = self._window, self.best.evaluation
        unforced: StopReason = "solved" if best.passed and best.score is None else "exhausted"
        return window.stop_reason or ("solved" if window.solved else self.limit or unforced)

    def step(self, name: str, index: int = 0, turn: Turn | None = None) -> Step:
        """The step at the place ``name/index``."""
        place = f"{name}/{index}"
        return Step(self, place, index, Random(f"{self.seed}/{place}"), turn or Turn())

    async def gather(self, name: str, jobs: Sequence[Callable[[Step], Awaitable[T]]]) -> list[T]:
        """Run `jobs` at once, each at a step of its own. Their calls meet the budget in the order given.

        The steps of one `name` are numbered on from call to call, so never have two calls under way.
        """
        running: list[asyncio.Future[T]] = []
        turn = None
        for job in jobs:
            turn = Turn(turn)
            running.append(asyncio.ensure_future(job(self.step(name, next(self._numbers[name]), turn))))
            running[-1].add_done_callback(turn.end)
        return await all_of(running)

    def route(self, step: Step) -> Arm:
        """The key in `agents` of the one that should write the next edit."""
        return self.router.choose(list(self.agents), step.rng)

    def speakers(self, role: Role) -> list[Speaker]:
        """Those who fill `role`: the ones named for it, or else all that can talk, the strongest first."""
        talking = (agent for agent in reversed(list(self.agents.values())) if isinstance(agent, Speaker))
        return list({agent.name: agent for agent in self.roles.get(role) or talking}.values())

    async def evaluate(self, candidate: Candidate, authors: frozenset[str] = frozenset()) -> Scored:
        """Take `candidate` through the cascade, in full. It does not count against `budget.candidates`."""
        found = self.steps.journal.find(Evaluation, SCREEN, digest(candidate.id))
        if found is None or found.provisional:
            judging = partial(self.judge.evaluate, candidate)
            found = await self.steps.do(Evaluation, self.verdicts, candidate.id, judging, timed=True)
        return Scored(candidate, found, edits.size(candidate), authors)

    async def in_full(self, scored: Scored) -> Scored:
        """`scored`, with the verdict of a full run if its own is provisional."""
        provisional = scored.evaluation.provisional
        return await self.evaluate(scored.candidate, scored.authors) if provisional else scored

    async def confirm(self, scored: Scored, *, final: bool = False) -> Scored:
        """Evaluate `scored` again, in a new process on a new copy. The worse result stands.

        The `final` one is the run's verdict: it stands whatever `scored` claims, and past `budget.minutes`.
        """
        # The search favours lucky scores, so a score is measured once more. A plain pass is read back.
        place = "final" if final and scored.evaluation.score is not None else "confirm"
        afresh = partial(self.judge.evaluate, scored.candidate, fresh=True)
        again = await self.steps.do(Evaluation, place, scored.id, afresh, timed=not final)
        stands = final or again.merit < scored.evaluation.merit
        return replace(scored, evaluation=again) if stands else scored

    async def suspects(self, scored: Scored, focus: str | None) -> tuple[Suspect, ...]:
        """The editable lines most likely to make the test `focus` fail, the likeliest first."""

        async def localise() -> Localisation:
            return Localisation(await self.judge.localise(scored, focus))

        if (key := (scored.id, focus)) not in self._suspects:  # Reading them back takes a millisecond.
            self._suspects[key] = await self.steps.do(Localisation, "localise", key, localise, timed=True)
        return self._suspects[key].suspects

    async def ask_person(self, question: Question) -> str:
        """A person's answer, which a resume reads back. With nobody to ask, the run stops, resumably."""

        async def wait() -> Answer:
            with self.steps.journal.paused():
                text = await self.person.answer(question) if self.person else None
            if text is None:
                raise EvoError(f"Nobody is there to answer: {question.text} Resume the run at a terminal.")
            return Answer(text)

        self.record(place := f"question/{next(self._numbers['question'])}", question)
        return (await self.steps.do(Answer, place, question, wait, timed=False)).text

    def record(self, place: str, fact: object) -> None:
        """Journal a dataclass for the views to read. A replay that comes to the same fact adds nothing."""
        self.steps.journal.append(place, digest(fact), fact)

    async def close(self) -> None:
        """Drop whatever is still under way."""
        await self._window.close()

"""The real window, budget and journal, around a task, a judge and a model that take no time.

The task is a file of switches, each with a test that wants it set to 1. Latency is a number of turns of the
event loop, so that any order of events can be had, and had again.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from evo import edits, journal
from evo.agents import ModelAgent
from evo.core.brief import Brief
from evo.core.candidate import Candidate, Changes, Files
from evo.core.evaluation import Descent, Evaluation, Scored
from evo.core.model import Message, Reply, Request, Usage
from evo.core.report import Failure, Line, Suspect
from evo.journal import Journal, Ledger
from evo.journal.records import Header, StopReason
from evo.operators import NoReview, adopt
from evo.prompts import Prompts
from evo.routing import Arm, Bandit
from evo.runtime import Budget, BudgetReachedError, Calls, Planner, Retry, Run, Step, Steps, Strategy

T = TypeVar("T")

SWITCHES = "abcdef"
FILES = {"m.py": "".join(f"{name} = 0\n\n\n" for name in SWITCHES)}
WORST = Usage(100, 100, 0.03)
HEADER = Header(journal.FORMAT, "id", "toy", "toy", "toy", 0, {}, {})


async def dawdle(rng: Random) -> None:
    """Let others run for a while, which now and then is a long one."""
    for _ in range(int(rng.paretovariate(0.8)) % 200):
        await asyncio.sleep(0)


def switch(name: str, new: object = 1, old: object = 0) -> str:
    """The reply that sets a switch."""
    return f"m.py\n<<<<<<< SEARCH\n{name} = {old}\n=======\n{name} = {new}\n>>>>>>> REPLACE\n"


@dataclass
class Switchboard:
    """The judge. A test passes when its switch, in any file, is 1."""

    timing: Random = field(default_factory=lambda: Random(0))
    localised: int = 0

    def fingerprint(self, candidate: Candidate) -> str:
        return edits.fingerprint(candidate)

    async def evaluate(
        self, candidate: Candidate, *, fresh: bool = False, descent: Descent | None = None
    ) -> Evaluation:
        await dawdle(self.timing)
        lines = {line for text in candidate.values() for line in text.splitlines()}
        failures = {name: Failure(f"{name} is not 1") for name in SWITCHES if f"{name} = 1" not in lines}
        passed, total = len(SWITCHES) - len(failures), len(SWITCHES)
        return Evaluation("tests", None, (), passed / total, passed, total, frozenset(failures), failures)

    async def localise(self, scored: Scored, focus: str | None) -> tuple[Suspect, ...]:
        self.localised += 1
        await dawdle(self.timing)
        return (Suspect(Line("m.py", 1), 1.0),)

    async def coverage(self, candidate: Candidate, parent: Candidate) -> float | None:
        """The tests run the lines that set a switch, and no others."""
        await dawdle(self.timing)
        lines = [line for hunk in edits.hunks(candidate.since(parent)) for line in hunk.added or ()]
        return (
            sum(line[0] in SWITCHES and line[1:4] == " = " for line in lines) / len(lines) if lines else 1.0
        )


@dataclass(frozen=True)
class Asked:
    """One request to a `Puppet`."""

    agent: str
    place: str
    prompt: str
    seed: int

    @property
    def kind(self) -> str:
        """The kind of step, such as `propose` or `review`."""
        return self.place.partition("/")[0]


@dataclass
class Puppet:
    """An agent that says what `say` makes of each request. `asked` holds those that it has answered."""

    say: Callable[[Asked], str]
    name: str = "toy"
    timing: Random = field(default_factory=lambda: Random(0))
    asked: list[Asked] = field(default_factory=list)

    async def edit(self, step: Step, brief: Brief) -> Changes:
        return await ModelAgent(_Voice(self, step.place)).edit(step, brief)

    async def answer(self, step: Step, messages: Sequence[Message]) -> str:
        return await ModelAgent(_Voice(self, step.place)).answer(step, messages)


@dataclass(frozen=True)
class _Voice:
    puppet: Puppet
    place: str

    @property
    def name(self) -> str:
        return self.puppet.name

    def check(self) -> None:
        """It needs nothing."""

    def worst_case(self, request: Request) -> Usage:
        return WORST

    async def complete(self, request: Request) -> Reply:
        await dawdle(self.puppet.timing)
        asked = Asked(
            self.name, self.place, "\n".join(each.content for each in request.messages), request.seed
        )
        text, tokens = self.puppet.say(asked), 1 + request.seed % WORST.input_tokens
        self.puppet.asked.append(asked)
        return Reply(text, Usage(tokens, tokens, 3 * tokens / 10_000))


@dataclass(frozen=True)
class _Everything:
    """Stands for an `Editable` that allows any change."""

    paths: tuple[str, ...]
    tests: tuple[str, ...] = ()

    def allows(self, path: str) -> bool:
        return True

    def after(self, changes: Changes) -> frozenset[str]:
        return frozenset(path for path in (*self.paths, *changes) if changes.get(path, "") is not None)


@dataclass(frozen=True)
class Played:
    """How a toy run ended."""

    winner: Scored
    start: Scored
    stop_reason: StopReason
    ledger: Ledger
    folder: Path

    def records(self, kind: type[T]) -> list[T]:
        """The journal's records of one kind."""
        return [entry.parse(kind) for entry in journal.read(self.folder, kind)]


def play(
    folder: Path, strategy: Strategy, agent: Any, budget: Budget, *, files: Files = FILES, **parts: Any
) -> Played:
    """Do, or go on with, the toy run in `folder`. `parts` replace those of its `Run`, such as `review`."""
    ledger, name = Ledger(), getattr(agent, "name", "toy")

    async def go(book: Journal) -> Played:
        steps, judge = Steps(book, ledger, budget), parts.pop("judge", None) or Switchboard()
        start = Scored(Candidate(files), await judge.evaluate(Candidate(files)), 0)
        usual: dict[str, Any] = {
            "goal": "Set the switches.",
            "seed": 0,
            "editable": _Everything(tuple(files)),
            "agents": {Arm("fast", name, price=1): agent, Arm("strong", name, price=1): agent},
            "router": Bandit(),
            "review": NoReview(),
            "prompts": Prompts(),
            "width": 8,
            "stop_when_solved": True,
        }
        calls = Calls(steps, Retry(first_wait=0), parts.pop("paces", {}))
        run = Run(**usual | parts, judge=judge, steps=steps, calls=calls, start=start)
        try:
            if isinstance(strategy, Planner):
                adopt(run, await strategy.plan(run, start))
            return Played(await run.follow(strategy, start), start, run.stop_reason, ledger, folder)
        except BudgetReachedError as reached:
            return Played(start, start, reached.limit, ledger, folder)
        finally:
            await run.close()

    folder.mkdir(parents=True, exist_ok=True)
    with closing(Journal(folder, ledger)) as book:
        book.append("run", HEADER.id, HEADER)
        return asyncio.run(go(book))

"""The real strategy, window and journal, around a model and a judge that take no time.

The task is a file of switches, each with a test that wants it set to 1. Latency is a number of turns of the
event loop, so that any order of events can be had, and had again.
"""

import asyncio
from contextlib import closing
from dataclasses import dataclass, field
from random import Random
from types import SimpleNamespace

from evo import journal
from evo.agents import ModelAgent
from evo.core.candidate import Candidate
from evo.core.evaluation import Evaluation, Scored
from evo.core.model import Reply, Usage
from evo.core.report import Failure, Line, Suspect
from evo.edits import fingerprint
from evo.journal import Journal, Ledger
from evo.journal.records import Header, Proposed
from evo.operators import NoReview
from evo.prompts import Prompts
from evo.routing import Arm, Bandit
from evo.runtime import Budget, Calls, Retry, Run, Steps
from evo.strategies import Evolve
from tests.tasks import block

SWITCHES = "abcdef"
FILES = {"m.py": "".join(f"{name} = 0\n\n\n" for name in SWITCHES)}
WORST = Usage(100, 100, 0.03)
HEADER = Header(journal.FORMAT, "id", "toy", "evolve", "toy", 0, {}, {})
OPERATORS = frozenset({"edit", "repair", "crossover", "minimise"})
EVOLVE = Evolve(2, ("tests", "size"), OPERATORS, 0.8, 2, 0.3, 8, 1)


async def dawdle(rng):
    for _ in range(int(rng.paretovariate(0.8)) % 200):
        await asyncio.sleep(0)


@dataclass
class Provider:
    """A model whose reply follows from the request alone. `fault(n)` may raise in its nth attempt."""

    timing: Random = field(default_factory=lambda: Random(0))
    fault: object = lambda _: None
    values: tuple = (1, 2, 3)
    name: str = "toy"
    attempts: int = 0
    at_once: int = 0
    most_at_once: int = 0
    answered: list = field(default_factory=list)

    def worst_case(self, request):
        return WORST

    async def complete(self, request):
        self.attempts = attempt = self.attempts + 1
        self.at_once += 1
        self.most_at_once = max(self.most_at_once, self.at_once)
        try:
            await dawdle(self.timing)
            reply = self.fault(attempt) or self._reply(Random(request.seed))
        finally:
            self.at_once -= 1
        self.answered.append((request, reply))
        return reply

    def _reply(self, rng):
        name, read, written = rng.choice(SWITCHES), rng.randint(1, 100), rng.randint(1, 100)
        text = block("m.py", f"{name} = 0", f"{name} = {rng.choice(self.values)}")
        return Reply(text, Usage(read, written, (read + 2 * written) / 10_000))


@dataclass
class Judge:
    timing: Random = field(default_factory=lambda: Random(0))
    localised: int = 0

    async def evaluate(self, candidate, *, fresh=False, descent=None):
        await dawdle(self.timing)
        failing = [name for name in SWITCHES if f"{name} = 1\n" not in candidate["m.py"]]
        passed = len(SWITCHES) - len(failing)
        failures = {name: Failure(f"{name} is not 1") for name in failing}
        return Evaluation(
            "tests", None, (), passed / len(SWITCHES), passed, len(SWITCHES), frozenset(failing), failures
        )

    fingerprint = staticmethod(fingerprint)

    async def localise(self, scored, focus):
        self.localised += 1
        await dawdle(self.timing)
        return (Suspect(Line("m.py", 1), 1.0),)


def search(folder, model=None, *, strategy=EVOLVE, agent=None, judge=None, width=8, pace=None, **limits):
    """Run, or go on with, the search in `folder`. `limits` are the budget's."""
    model, judge, ledger = model or Provider(), judge or Judge(), Ledger()

    async def go(book):
        steps = Steps(book, ledger, Budget(**limits))
        start = Scored(Candidate(FILES), await judge.evaluate(FILES), 0)
        run = Run(
            goal="Set the switches.",
            seed=0,
            editable=SimpleNamespace(allows=lambda _: True),
            agents={Arm(tier, "toy", price=1): agent or ModelAgent(model) for tier in ("fast", "strong")},
            router=Bandit(),
            review=NoReview(),
            prompts=Prompts(),
            judge=judge,
            steps=steps,
            calls=Calls(steps, Retry(first_wait=0), {"toy": pace} if pace else {}),
            start=start,
            width=width,
            stop_when_solved=True,
        )
        winner = await asyncio.wait_for(run.follow(strategy, start), 600)
        return SimpleNamespace(winner=winner, stop_reason=run.stop_reason, ledger=ledger)

    folder.mkdir(exist_ok=True)
    with closing(Journal(folder)) as book:
        book.append("run", "id", HEADER)
        book.follow(ledger)
        return asyncio.run(go(book))


def proposals(folder):
    return [entry.data for entry in journal.read(folder) if entry.holds(Proposed)]

"""The toy run with `evolve`, and a provider that can be made to fail."""

from dataclasses import dataclass, field
from random import Random

from evo import journal
from evo.agents import ModelAgent
from evo.conformance.toy import SWITCHES, WORST, dawdle, play
from evo.core.model import Reply, Usage
from evo.journal.records import Proposed
from evo.runtime import Budget
from evo.strategies import Evolve
from tests.tasks import block

OPERATORS = frozenset({"edit", "repair", "crossover", "minimise"})
EVOLVE = Evolve(2, ("tests", "size"), OPERATORS, 0.8, 2, 0.3, 8, 1)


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


def search(folder, model=None, *, strategy=EVOLVE, agent=None, judge=None, width=8, pace=None, **limits):
    """Run, or go on with, the search in `folder`. `limits` are the budget's."""
    agent, paces = agent or ModelAgent(model or Provider()), {"toy": pace} if pace else {}
    return play(folder, strategy, agent, Budget(**limits), judge=judge, width=width, paces=paces)


def proposals(folder):
    return [entry.data for entry in journal.read(folder) if entry.holds(Proposed)]

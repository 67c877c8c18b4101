"""MAP-Elites over patches, on islands: mutate an elite, score the result, and keep it if it wins a cell."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Interval, MinLen

from evo.archive import Islands, MeasureName, Range, measures_for
from evo.core.errors import InputError
from evo.core.evaluation import Scored
from evo.operators import Crossover, Editor, Repairer, conclude, plain_fix
from evo.runtime import Draft, Proposal, Run, Step

Operator = Literal["edit", "repair", "crossover", "minimise"]
Share = Annotated[float, Interval(ge=0, le=1)]


@dataclass(frozen=True)
class Evolve:
    """Keeps the best patch of each kind, and breeds new ones from them. See configs/strategy/evolve.yaml."""

    islands: Annotated[int, Interval(ge=1, le=1000)]
    measures: Annotated[tuple[MeasureName | Range, ...], MinLen(1)]
    operators: frozenset[Operator]
    greed: Share
    inspirations: Annotated[int, Ge(0)]
    repair_share: Share
    migration_interval: Annotated[int, Gt(0)]
    migrants: Annotated[int, Ge(0)]

    def __post_init__(self) -> None:
        if "edit" not in self.operators:
            raise InputError("strategy.operators must hold 'edit': the others only work on what it makes.")

    async def search(self, run: Run, start: Scored, seeds: Sequence[Scored] = ()) -> Scored:
        measures = measures_for(self.measures, start)
        islands = Islands(self.islands, measures, start, watch=partial(run.record, "archive"))
        for index, seed in enumerate(seeds):
            islands.add(index % self.islands, seed)
        editor = Editor(merging="crossover" in self.operators)
        crossovers = [Crossover(start) for _ in range(self.islands)]
        repairers = [Repairer() for _ in range(self.islands)]

        def mutate(step: Step) -> Awaitable[Draft] | Draft:
            """A merge of gains, a repair of an edit that went wrong, or else a model's edit of an elite."""
            island = step.index % self.islands
            archive, repairer = islands.archives[island], repairers[island]
            if "crossover" in self.operators and (merge := crossovers[island].propose(archive)):
                return merge
            if "repair" in self.operators and repairer.setbacks and step.rng.random() < self.repair_share:
                return repairer.repair(step)
            parent = archive.sample(step.rng, self.greed)
            return editor.edit(step, parent, archive.inspirations(parent, step.rng, self.inspirations))

        # The window takes each mutation through the cascade of lint and tests, until the run is over.
        async for proposal in run.window(mutate, islands.metrics):
            editor.observe(proposal)
            for island in self._homes(proposal):
                crossovers[island].observe(proposal)
                repairers[island].observe(proposal)
                if proposal.scored and islands.archives[island].admits(proposal.scored):
                    islands.add(island, await run.in_full(proposal.scored))
            if (proposal.index + 1) % self.migration_interval == 0:
                islands.migrate(self.migrants)

        # Reviewers vote among the patches that the tests cannot tell apart.
        return await conclude(run, start, minimising="minimise" in self.operators)

    def _homes(self, proposal: Proposal) -> Sequence[int]:
        """Its own island. But no island is better off without a plain fix, so that migrates at once."""
        if self.migrants and plain_fix(proposal):
            return range(self.islands)
        return [proposal.index % self.islands]

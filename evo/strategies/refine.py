"""A baseline: greedy repair of the best so far."""

from dataclasses import dataclass

from evo.core.evaluation import Scored
from evo.operators import Editor, conclude
from evo.runtime import Run


@dataclass(frozen=True)
class Refine:
    """Every edit goes to the best candidate, and is told what was tried in vain."""

    minimise: bool

    async def search(self, run: Run, start: Scored) -> Scored:
        editor = Editor()
        async for proposal in run.window(lambda step: editor.edit(step, run.best)):
            editor.observe(proposal)
        return await conclude(run, start, minimising=self.minimise)

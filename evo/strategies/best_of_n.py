"""A baseline: independent edits of the start."""

from dataclasses import dataclass

from evo.core.evaluation import Scored
from evo.operators import Editor, conclude
from evo.runtime import Run


@dataclass(frozen=True)
class BestOfN:
    """No edit builds on another, or is told of one. N is `budget.candidates`."""

    minimise: bool

    async def search(self, run: Run, start: Scored) -> Scored:
        editor = Editor()
        async for _ in run.window(lambda step: editor.edit(step, start)):
            pass
        return await conclude(run, start, minimising=self.minimise)

"""Whole runs whose patches are written beforehand."""

import json
from dataclasses import dataclass
from pathlib import Path

import evo
from evo.journal.records import Proposed
from tests.tasks import records


@dataclass
class Scripted:
    """An agent whose n-th proposal is the n-th set of changes in a file."""

    file: str
    name: str = "scripted"

    async def edit(self, step, brief):
        return json.loads(Path(self.file).read_text())[step.index]


def keys(patches):
    """The keys with which a run proposes `patches`, each as a change to the start."""
    Path("patches.json").write_text(json.dumps(patches))
    return [
        *(f"models.{tier}._target_={__name__}.Scripted" for tier in ("fast", "strong")),
        *(f"~models.{tier}.wide" for tier in ("fast", "strong")),
        *(f"+models.{tier}.file=patches.json" for tier in ("fast", "strong")),
        *(f"budget.candidates={len(patches)}", f"window={len(patches)}", "strategy.operators=[edit]"),
        *("review=none", "tracking=none"),
    ]


def run(task, patches, *more):
    """The result, and what became of each patch."""
    result = evo.run(*keys(patches), *more, task=str(task))
    return result, records(result.folder, Proposed)

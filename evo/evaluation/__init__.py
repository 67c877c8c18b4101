"""Judging candidates: the cascade, its stages, and where they run."""

from evo.evaluation.baseline import measure_baseline
from evo.evaluation.bench import Bench, Site
from evo.evaluation.cascade import Cascade
from evo.evaluation.criteria import Criteria
from evo.evaluation.executor import Executor, LocalExecutor
from evo.evaluation.preparation import prepare
from evo.evaluation.stages import Lint, Score, Stage, Syntax, Tests, Trial
from evo.evaluation.standalone import Workshop, judging, workshop
from evo.evaluation.typecheck import Types

__all__ = [
    "Bench",
    "Cascade",
    "Criteria",
    "Executor",
    "Lint",
    "LocalExecutor",
    "Score",
    "Site",
    "Stage",
    "Syntax",
    "Tests",
    "Trial",
    "Types",
    "Workshop",
    "judging",
    "measure_baseline",
    "prepare",
    "workshop",
]

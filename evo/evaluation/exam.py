"""The part of judging a candidate that is done on a bench."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from inspect import isawaitable

from evo.core.candidate import Candidate
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation
from evo.core.report import Report
from evo.core.task import Task
from evo.evaluation.bench import Bench
from evo.evaluation.criteria import Criteria
from evo.evaluation.shortcut import Shortcut
from evo.evaluation.stages import Stage, Tests, Trial


@dataclass(frozen=True)
class Exam:
    """What is the same for all candidates of a run. Another machine gets it once, and keeps it."""

    task: Task
    criteria: Criteria
    stages: Mapping[str, Stage]

    async def take(self, candidate: Candidate, way: Shortcut | None, bench: Bench) -> Evaluation:
        """The verdict of the stages, in order, until one rejects `candidate`."""
        bench.checkout(candidate.changes)
        trial, evaluation = Trial(candidate, bench, self.task, self.criteria, way), Evaluation()
        seconds: dict[str, float] = {}
        for name, stage in self.stages.items():
            began = time.monotonic()
            checking = stage.check(trial, evaluation)
            if not (isawaitable(checking) and isinstance(checked := await checking, Evaluation)):
                raise InputError(
                    f"{type(stage).__name__}.check must be an `async def` that returns an evaluation: "
                    "`so_far`, or a changed copy of it."
                )
            evaluation = replace(checked, stage=name, seconds=seconds)
            seconds[name] = round(time.monotonic() - began, 4)
            if evaluation.rejected is not None:
                # The output of a command may be empty, and an empty reason reads as no rejection.
                return replace(
                    evaluation, rejected=evaluation.rejected or f"The stage {name} gave no reason."
                )
        return evaluation

    async def test(self, candidate: Candidate, bench: Bench) -> Evaluation:
        """The verdict of all the tests, and of no other stage."""
        return await replace(self, stages={"tests": Tests()}).take(candidate, None, bench)

    async def trace(self, candidate: Candidate, bench: Bench) -> Report:
        """A report with the lines that each test runs."""
        bench.checkout(candidate.changes)
        return await bench.test(self.criteria.timeouts.traced, cold=self.criteria.cold, trace=True)

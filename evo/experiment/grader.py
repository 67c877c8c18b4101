"""One finished run's patch, judged again, and its new verdict recorded."""

import asyncio
import uuid
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from evo.analysis.result import REGRADE, Summary
from evo.core.candidate import Candidate
from evo.core.errors import EvoError, InputError
from evo.core.evaluation import Evaluation
from evo.evaluation import Cascade
from evo.experiment.conduct import publish
from evo.experiment.plan import task_hashes, task_version
from evo.journal import Journal
from evo.journal.records import Best, Ending, Grade, Header
from evo.repo import Snapshot, import_patch
from evo.sandbox import Kind


@dataclass(frozen=True)
class Regrade:
    """What grading made of one run. With a `problem` it was not graded, and is as it was."""

    folder: Path
    before: Ending | None = None
    after: Ending | None = None
    hidden_failing: tuple[str, ...] = ()
    """The tests that failed in the hidden grade."""
    problem: str | None = None

    @property
    def changed(self) -> bool:
        """Whether the run has a new verdict."""
        return self.before != self.after


@dataclass(frozen=True)
class Stored:
    """A finished run."""

    folder: Path
    header: Header
    ending: Ending
    task_version: str
    """Of the task that gave `ending`."""
    task: tuple[str, str | None, str | None, bool]
    """The keys `task`, `goal` and `test`, and whether the run set the failing tests aside."""


class Grader:
    """Grades the runs of one task, and equal patches once."""

    def __init__(self, cascade: Cascade, snapshot: Snapshot, kind: Kind) -> None:
        # The other stages are the run's own choice, and its patch has got through them.
        self._cascade = replace(cascade, stages={name: cascade.stages[name] for name in ("tests", "score")})
        self._snapshot = snapshot
        self._kind = kind
        self._version = task_version(task_hashes(cascade.task, snapshot))
        self._candidates: dict[bytes, Candidate] = {}
        self._verdicts: dict[str, asyncio.Task[tuple[Evaluation, Grade | None]]] = {}

    async def regrade(self, run: Stored) -> Regrade:
        try:
            before = run.ending
            candidate = self._candidate(run, before.best)
            if candidate.id not in self._verdicts:
                self._verdicts[candidate.id] = asyncio.create_task(self._judge(candidate))
            evaluation, grade = await self._verdicts[candidate.id]
            after = self._ending(before, evaluation, grade)
            if run.task_version == self._version and None not in (before.best.score, after.best.score):
                after = replace(after, best=replace(after.best, score=before.best.score))  # It may be noisy.
            if _verdict(after) == _verdict(before):
                after = before
            else:
                self._record(run, after)
            return Regrade(run.folder, before, after, grade.failing if grade else ())
        except (EvoError, OSError) as error:
            return Regrade(run.folder, problem=str(error).removeprefix("start: "))

    def _candidate(self, run: Stored, best: Best) -> Candidate:
        patch = run.folder / "best.patch"
        if not patch.is_file():
            raise InputError("Its best.patch is missing. Resume the run, which writes it again.")
        if (text := patch.read_bytes()) not in self._candidates:
            self._candidates[text] = import_patch(self._snapshot, patch)
        candidate = self._candidates[text]
        if run.header.identity.get("task.repo") == self._snapshot.digest and candidate.id != best.id:
            raise InputError("Its best.patch was edited, and is not the run's work. Try it with start=.")
        for path in candidate.changes:
            if not self._cascade.editable.allows(path):
                raise InputError(f"The patch changes {path}, which the task no longer allows.")
        return candidate

    async def _judge(self, candidate: Candidate) -> tuple[Evaluation, Grade | None]:
        evaluation = await self._cascade.evaluate(candidate, fresh=True)
        return evaluation, await self._cascade.grade(candidate) if self._cascade.task.hidden else None

    def _ending(self, before: Ending, found: Evaluation, grade: Grade | None) -> Ending:
        criteria, hidden = self._cascade.criteria, grade.passed if grade else None
        if before.written_tests is not None:  # Those tests are the run's own, and their verdict stands.
            return replace(before, solved=before.solved and found.passed, hidden_passed=hidden)
        return replace(
            before,
            solved=found.passed,
            hidden_passed=hidden,
            best=Best.of(before.best.id, found),
            sandbox=self._kind,
            flaky=tuple(sorted(criteria.flaky)),
            skipped=tuple(sorted(criteria.skippable - criteria.targets)),
        )

    def _record(self, run: Stored, ending: Ending) -> None:
        summary = Summary(run.folder)
        with closing(Journal(run.folder, summary)) as opened:
            if summary.ending != run.ending:
                raise InputError("The run has gone on meanwhile. Grade it again.")
            opened.append(REGRADE, f"{self._version}-{uuid.uuid4().hex}", ending)
            publish(summary, plots=(run.folder / "fitness.png").exists())


def _verdict(ending: Ending) -> object:
    return ending.solved, ending.hidden_passed, ending.best

"""Grading the patches of finished runs again, against their tasks as those are now."""

import asyncio
import math
import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from joblib import cpu_count

from evo import journal
from evo.analysis.finding import find_runs
from evo.analysis.result import REGRADE, Summary
from evo.core.awaiting import all_of
from evo.core.candidate import Candidate
from evo.core.errors import EvoError, InputError
from evo.core.evaluation import Evaluation
from evo.evaluation import Cascade, judging
from evo.experiment.conduct import publish
from evo.experiment.files import resolved
from evo.experiment.folder import read_config
from evo.experiment.interrupts import Interrupts
from evo.experiment.plan import task_hashes, task_version
from evo.journal import Journal
from evo.journal.records import Best, Ending, Grade, Header
from evo.repo import Snapshot, find_tasks, import_patch, load_task
from evo.sandbox import Kind, insist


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
class _Stored:
    """A finished run."""

    folder: Path
    header: Header
    ending: Ending
    task_version: str
    """Of the task that gave `ending`."""
    task: tuple[str, str | None, str | None, bool]
    """The keys `task`, `goal` and `test`, and whether the run set the failing tests aside."""


def regrade(
    root: Path,
    *,
    task: str | None = None,
    sandbox: Literal["auto", "none"] = "auto",
    show: Callable[[Regrade], None] = lambda _: None,
) -> list[Regrade]:
    """Grade each run at or beneath `root`, and `show` it once that is done. `task` is where tasks are now."""
    if sandbox not in ("auto", "none"):
        raise InputError(f"sandbox cannot be {sandbox!r}. Choose from: auto, none.")
    found = find_runs(resolved(root), keep=False)
    places = _places(task, {each.run["task"] for each in found.values() if "task" in each.run})
    done: dict[Path, Regrade] = {}

    def note(outcome: Regrade) -> None:
        done[outcome.folder] = outcome
        show(outcome)

    groups = defaultdict(list)
    for folder, each in found.items():
        try:
            run = _read(folder, each.run["status"], places)
            groups[run.task].append(run)
        except (EvoError, OSError) as error:
            note(Regrade(folder, problem=str(error)))
    interrupts = Interrupts()
    interrupts.hold()
    try:
        interrupts.run(lambda _: _grade_all(list(groups.values()), sandbox, note))
    finally:
        interrupts.release()
    if interrupts.count:
        raise KeyboardInterrupt("The grades so far are saved.")
    for sweep in sorted({folder.parent for folder, each in done.items() if each.changed}):
        if (sweep / "report.html").exists():
            from evo.analysis.reporting import report  # It loads pandas.

            report(sweep)
    return [done[folder] for folder in found]


def _places(given: str | None, names: set[str]) -> dict[str, str]:
    """The new places of tasks, by the names that their runs know. The only one may have a new name too."""
    if given is None:
        return {}
    tasks = [given]
    with suppress(InputError):  # A plain repository is no suite.
        tasks = find_tasks(given)
    if len(tasks) == len(names) == 1:
        return dict.fromkeys(names, tasks[0])
    if places := {name: task for task in tasks if (name := Path(task).resolve().name) in names}:
        return places
    raise InputError(f"{given} holds none of these runs' tasks: {', '.join(sorted(names))}.")


def _read(folder: Path, status: str, places: Mapping[str, str]) -> _Stored:
    if status != "finished":
        state = {"failed": "has failed", "unfinished": "is unfinished, or still going"}.get(
            status, "has not begun"
        )
        raise InputError(f"The run {state}. Grade it once it has finished.")
    header, config = next(journal.read(folder)).parse(Header), read_config(folder)
    place = places.get(header.task) or config.get("task", "")
    *_, last = journal.read(folder, Ending)
    version = last.key.partition("-")[0] if last.place == REGRADE else task_version(header.identity)
    aside = (config.get("wish") or {}).get("reproduce") == "always"
    task = place, config.get("goal"), config.get("test"), aside
    return _Stored(folder, header, last.parse(Ending), version, task)


async def _grade_all(
    groups: Sequence[Sequence[_Stored]], sandbox: str, note: Callable[[Regrade], None]
) -> None:
    kind: Kind = "none" if sandbox == "none" else await insist("--sandbox none")
    cores = cpu_count()
    slots, workers = asyncio.Semaphore(cores), math.ceil(cores / (len(groups) or 1))

    async def grade(runs: Sequence[_Stored]) -> None:
        async with slots:
            for outcome in await _grade_task(runs, kind, workers):
                note(outcome)

    await all_of(map(grade, groups))


async def _grade_task(runs: Sequence[_Stored], kind: Kind, workers: int) -> list[Regrade]:
    place, goal, test, aside = runs[0].task
    advice = " If the task has moved, name its new place with --task."
    try:
        task, advice = load_task(place, goal=goal, test=test), ""
        wish = any(run.ending.written_tests is not None for run in runs)
        judged = replace(task, must_pass=()) if aside else task
        async with judging(judged, sandbox=kind, workers=workers, wish=wish) as (cascade, snapshot):
            grader = _Grader(replace(cascade, task=task), snapshot, kind)
            return await all_of(map(grader.regrade, runs))
    except EvoError as error:
        return [Regrade(run.folder, problem=f"{error}{advice}") for run in runs]


class _Grader:
    """Grades the runs of one task, and equal patches once."""

    def __init__(self, cascade: Cascade, snapshot: Snapshot, kind: Kind) -> None:
        # The other stages are the run's own choice, and its patch has got through them.
        self._cascade = replace(cascade, stages={name: cascade.stages[name] for name in ("tests", "score")})
        self._snapshot = snapshot
        self._kind = kind
        self._version = task_version(task_hashes(cascade.task, snapshot))
        self._candidates: dict[bytes, Candidate] = {}
        self._verdicts: dict[str, asyncio.Task[tuple[Evaluation, Grade | None]]] = {}

    async def regrade(self, run: _Stored) -> Regrade:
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

    def _candidate(self, run: _Stored, best: Best) -> Candidate:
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

    def _record(self, run: _Stored, ending: Ending) -> None:
        summary = Summary(run.folder)
        with closing(Journal(run.folder, summary)) as opened:
            if summary.ending != run.ending:
                raise InputError("The run has gone on meanwhile. Grade it again.")
            opened.append(REGRADE, f"{self._version}-{uuid.uuid4().hex}", ending)
            publish(summary, plots=(run.folder / "fitness.png").exists())


def _verdict(ending: Ending) -> object:
    return ending.solved, ending.hidden_passed, ending.best

"""Grading the patches of finished runs again, against their tasks as those are now."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from joblib import cpu_count

from evo import journal
from evo.analysis.finding import find_runs
from evo.analysis.result import REGRADE
from evo.core.awaiting import all_of
from evo.core.errors import EvoError, InputError
from evo.core.paths import resolved
from evo.evaluation import judging
from evo.experiment.folder import read_config
from evo.experiment.grader import Grader, Regrade, Stored
from evo.experiment.interrupts import Interrupts
from evo.experiment.plan import task_version
from evo.journal.records import Ending, Header
from evo.repo import find_tasks, load_task
from evo.sandbox import Kind, insist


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


def _read(folder: Path, status: str, places: Mapping[str, str]) -> Stored:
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
    return Stored(folder, header, last.parse(Ending), version, task)


async def _grade_all(
    groups: Sequence[Sequence[Stored]], sandbox: str, note: Callable[[Regrade], None]
) -> None:
    kind: Kind = "none" if sandbox == "none" else await insist("--sandbox none")
    cores = cpu_count()
    slots, workers = asyncio.Semaphore(cores), math.ceil(cores / (len(groups) or 1))

    async def grade(runs: Sequence[Stored]) -> None:
        async with slots:
            for outcome in await _grade_task(runs, kind, workers):
                note(outcome)

    await all_of(map(grade, groups))


async def _grade_task(runs: Sequence[Stored], kind: Kind, workers: int) -> list[Regrade]:
    place, goal, test, aside = runs[0].task
    advice = " If the task has moved, name its new place with --task."
    try:
        task, advice = load_task(place, goal=goal, test=test), ""
        wish = any(run.ending.written_tests is not None for run in runs)
        judged = replace(task, must_pass=()) if aside else task
        async with judging(judged, sandbox=kind, workers=workers, wish=wish) as (cascade, snapshot):
            grader = Grader(replace(cascade, task=task), snapshot, kind)
            return await all_of(map(grader.regrade, runs))
    except EvoError as error:
        return [Regrade(run.folder, problem=f"{error}{advice}") for run in runs]

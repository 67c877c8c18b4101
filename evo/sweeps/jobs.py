"""A sweep's jobs: planning them, and doing one."""

import logging
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from logging.handlers import BufferingHandler
from pathlib import Path

from evo.analysis.result import Result
from evo.core.candidate import digest
from evo.core.errors import EvoError, InputError
from evo.experiment.conduct import conduct
from evo.experiment.ensemble import Ensemble, assemble
from evo.experiment.own_code import own_code
from evo.experiment.plan import Plan, identifying, make_plan, task_version
from evo.experiment.settings import Config, Settings
from evo.journal.roster import Job, read_roster
from evo.repo import scratch_folder
from evo.sweeps.grid import Point
from evo.tracking import Parent

_OF_THE_TASK = ("task", "goal", "test", "start", "knowledge")


@dataclass(frozen=True)
class Planned:
    """A job with a checked config. If its task cannot be read, `job.error` says why."""

    job: Job
    setting: tuple[str, ...]
    config: Config
    settings: Settings
    ensemble: Ensemble


@dataclass(frozen=True)
class Outcome:
    """What came of one attempt at a job."""

    result: Result | None = None
    error: str | None = None
    status: int = 0
    """The exit status that it would have had as a run of its own."""
    notices: tuple[str, ...] = ()
    """What it logged."""

    @classmethod
    def of(cls, result: Result, settings: Settings) -> "Outcome":
        """The outcome of a job that came to a result."""
        objection = settings.ci and result.objection(settings.least_confidence)
        failed = result.error or result.stop_reason == "interrupted" or objection
        return cls(result, result.error, int(bool(failed)))


def plan_jobs(points: Sequence[Point], root: Path) -> list[Planned]:
    """A job for each different point. A wrong key refuses the sweep; a bad task fails only its jobs."""
    checked: dict[object, tuple[Settings, Ensemble]] = {}
    by_task = defaultdict(list)
    for index, point in enumerate(points):
        config = point.config | {"out": str(root)}
        if (key := (point.setting, repr(config["seed"]))) not in checked:
            settings = Settings.of(config)
            checked[key] = settings, assemble(settings)
        by_task[tuple(repr(config[name]) for name in _OF_THE_TASK)].append((index, config, *checked[key]))

    planned = {}
    for group in by_task.values():
        read = _read_task(group[0][1])
        for index, config, settings, ensemble in group:
            settings = replace(settings, task=str(config["task"]))
            job, config = _job(read, config, settings, ensemble)
            planned[index] = Planned(job, points[index].setting, config, settings, ensemble)
    jobs = list({each.job.folder: each for _, each in sorted(planned.items())}.values())
    _refuse_changed_tasks(jobs, root)
    return jobs


def _job(read: Plan | str, config: Config, settings: Settings, ensemble: Ensemble) -> tuple[Job, Config]:
    """The roster's entry, and the config that pins the job to its folder and to the task as it was `read`."""
    names, budget = (settings.strategy_name, ensemble.label, settings.seed), vars(settings.budget)
    if isinstance(read, Plan):
        plan = read.varied(config, settings, ensemble)
        pinned = {"out": str(Path(config["out"], plan.name)), "task_version": task_version(plan.identity)}
        return Job(plan.name, plan.task.name, *names, plan.identity, budget), plan.config | pinned
    # As much of the identity as is known, or a report would count the failure against another setting.
    identity = identifying(config | {"code": own_code(config)})
    identity["prompts.templates"] = digest(settings.prompts.sources)
    identity |= {"task.start": "unread"} if settings.start else {}
    identity |= {"knowledge": "unread"} if settings.knowledge else {}
    return Job(digest(config), Path(settings.task).name, *names, identity, budget, read), config


def _read_task(config: Config) -> Plan | str:
    """A plan that is good for its hashes only, or why there is none."""
    try:
        with scratch_folder() as scratch:
            return make_plan(config, scratch)
    except InputError as error:
        return str(error)


def _refuse_changed_tasks(jobs: Sequence[Planned], root: Path) -> None:
    """Going on would buy a task's runs again, and put two versions of it into one report."""
    now = {(each.job.task, each.config.get("task_version")) for each in jobs}
    tasks = {each.job.task for each in jobs if not each.job.error}
    roster = read_roster(root)
    run = (job for job in roster.jobs if (root / job.folder).exists()) if roster else ()
    then = {(job.task, task_version(job.identity)) for job in run if job.task in tasks}
    for task in sorted({task for task, _ in then} - {task for task, _ in then & now}):
        raise InputError(
            f"The task {task} has changed since its runs in {root}. To run it anew, name another folder with "
            "out=. To grade those runs by its new tests, use `evo grade`. If a log or a notebook in its "
            "repository is all that has changed, have git ignore that."
        )


def do_job(config: Config, parent: Parent | None) -> Outcome:
    """Conduct one run. Whatever goes wrong is in the outcome, so that it stops no other."""
    with _notices() as records:
        try:
            result, plan = conduct(config, plots=False, parent=parent)
            outcome = Outcome.of(result, plan.settings)
        except KeyboardInterrupt:
            outcome = Outcome(status=1)
        except EvoError as error:
            outcome = Outcome(error=str(error), status=error.status)
        except Exception:
            outcome = Outcome(error=traceback.format_exc().strip(), status=1)
        return replace(outcome, notices=tuple(each.getMessage() for each in records))


@contextmanager
def _notices() -> Iterator[list[logging.LogRecord]]:
    """Keeps evo's warnings for the sweep's one view, which shows each once."""
    logger, handler = logging.getLogger("evo"), BufferingHandler(capacity=1000)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)

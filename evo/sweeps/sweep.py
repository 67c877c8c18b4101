"""Conducting a sweep: what is left of it, as far as its cap allows."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from evo.analysis.result import Result, count
from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.experiment.resume import config_to_resume
from evo.sweeps import folder, shares
from evo.sweeps.grid import Grid
from evo.sweeps.jobs import Outcome, Planned, plan_jobs
from evo.sweeps.lanes import open_lanes
from evo.sweeps.launchers import open_launcher
from evo.tracking import Parent, SweepTracker

if TYPE_CHECKING:
    from evo.analysis.reporting import Report

log = logging.getLogger(__name__)

_ROSTER_SHARE = 0.05
"""Of a sweep's time, at most. An outage can fail thousands of jobs, and the roster is written whole."""


class Launcher(Protocol):
    """Does jobs, here or elsewhere."""

    count: int
    """How many at once."""

    def run(self, jobs: Sequence[Planned], parent: Parent | None) -> Iterator[tuple[Planned, Outcome]]:
        """Each job with its outcome."""


class View:
    """Is told how a sweep goes on. This one shows nothing."""

    def started(self, planned: Planned) -> None:
        """Called from another thread. On a cluster, the job may still be queued."""

    def ended(self, planned: Planned, outcome: Outcome) -> None:
        """The sweep has taken the outcome in."""


class Sweep:
    """A sweep that is planned and checked. Making one writes nothing and spends nothing."""

    def __init__(self, composer: Composer) -> None:
        self._composer = composer
        grid = Grid(composer)
        self.options, self.root = grid.options, grid.root()
        self._id = folder.sweep_id(self.root)
        self.jobs = plan_jobs(grid.points(), self.root)
        if self.options.usd is not None:
            shares.check_cap(self.jobs, self.options.usd)
        self.outcomes: dict[str, Outcome] = {}
        """By folder, of the jobs that have finished, and of those that this process has tried."""
        self._charged: dict[str, float] = {}
        self._caps = {each.job.folder: each.settings.budget.usd for each in self.jobs}
        self._is_roster_stale, self._roster_due = False, 0.0
        self._told: set[str] = set()
        self._look()

    @property
    def left(self) -> list[Planned]:
        """The jobs that have no outcome yet, in the order in which they start."""
        return [each for each in self.jobs if each.job.folder not in self.outcomes]

    @property
    def usd(self) -> float:
        """What the folder's runs have cost, lost calls at their worst; infinite if a price is unknown."""
        return math.fsum(self._charged.values())

    def begun(self, planned: Planned) -> bool:
        """Whether the job has a journal."""
        return planned.job.folder in self._charged

    def worst_case(self, planned: Planned) -> float:
        """The most that the job can still cost."""
        if planned.job.folder in self.outcomes:
            return 0.0
        most = shares.most_dollars(planned)
        return most if most == math.inf else max(most - self._charged.get(planned.job.folder, 0), 0)

    def run(self, view: View) -> "Report":
        """Do the jobs that are left, and write the report. After Ctrl-C the jobs under way are saved."""
        from evo.analysis.reporting import report  # Each lane imports this package, and needs no pandas.

        with folder.claimed(self.root):
            self._look()  # Another process may have had the folder since.
            self._write_roster()
            tracked = any(each.settings.tracking == "mlflow" for each in self.jobs)
            tracker = SweepTracker(self.root, self._id) if tracked else None
            status = "KILLED"
            try:
                self._launch(self._unlogged(tracker) + self.left, tracker.parent if tracker else None, view)
                self._write_roster()
                written = report(self.root)
                status = "FAILED" if any(each.error for each in self.outcomes.values()) else "FINISHED"
            except KeyboardInterrupt:
                self._write_roster()
                raise KeyboardInterrupt(
                    f"The sweep is saved in {self.root}. The same keys continue it."
                ) from None
            finally:
                if tracker:
                    tracker.finish(status)
        if self.left:
            held = count(len(self.left), "job")
            log.warning("%s did not start, since the next could pass sweep.usd. Raise that to go on.", held)
        return written

    def _launch(self, jobs: list[Planned], parent: Parent | None, view: View) -> None:
        if not jobs:
            return
        with self._launcher(jobs, view) as launcher:
            while fit := self._affordable(jobs):
                wave, jobs = [shares.with_share(each, launcher.count) for each in jobs[:fit]], jobs[fit:]
                for planned, outcome in launcher.run(wave, parent):
                    self._take(planned, outcome)
                    view.ended(planned, outcome)

    def _launcher(self, jobs: Sequence[Planned], view: View) -> AbstractContextManager[Launcher]:
        config, asked = self._composer.first, self.options.jobs
        if "BasicLauncher" in config.hydra.launcher._target_:
            return open_lanes(shares.lane_count(jobs, asked), view.started)
        return open_launcher(config, self.root, jobs, asked, view.started)

    def _affordable(self, jobs: Sequence[Planned]) -> int:
        """How many can start now, each with its whole budget. So the cap makes no run's budget unequal."""
        cap = self.options.usd
        return len(jobs) if cap is None else shares.fitting([*map(self.worst_case, jobs)], cap - self.usd)

    def _unlogged(self, tracker: SweepTracker | None) -> list[Planned]:
        """The finished jobs that MLflow lacks. Doing one again only logs it."""
        if tracker is None or tracker.parent is None:
            return []
        finished = {name for name, each in self.outcomes.items() if each.result} - tracker.logged
        # With its own config, because `evo resume` may have raised its budget.
        return [
            replace(each, config=config_to_resume(self.root / each.job.folder, ["tracking=mlflow"]))
            for each in self.jobs
            if each.job.folder in finished and each.settings.tracking != "none"
        ]

    def _take(self, planned: Planned, outcome: Outcome) -> None:
        self._look_at(planned.job.folder)
        self.outcomes[planned.job.folder] = outcome
        self._is_roster_stale |= bool(outcome.error)
        if self._is_roster_stale and time.monotonic() > self._roster_due:
            self._write_roster()
        for notice in outcome.notices:
            if notice not in self._told:
                self._told.add(notice)
                log.warning("%s", notice)

    def _look(self) -> None:
        """Learn from the folder which jobs are done, and what all its runs have spent."""
        found = {run.name: self._look_at(run.name) for run in self.root.glob("*")}
        for each in self.jobs:
            if error := each.job.error:
                self.outcomes[each.job.folder] = Outcome(error=error, status=InputError.status)
            elif result := found.get(each.job.folder):
                self.outcomes[each.job.folder] = Outcome.of(result, each.settings)

    def _look_at(self, name: str) -> Result | None:
        result = folder.finished(self.root / name)
        if spent := result.spent if result else folder.spent(self.root / name):
            self._charged[name] = shares.charged(spent, self._caps.get(name))
        return result

    def _write_roster(self) -> None:
        began = time.monotonic()
        errors = {name: each.error for name, each in self.outcomes.items()}
        jobs = (replace(each.job, error=errors.get(each.job.folder)) for each in self.jobs)
        folder.write_roster(self.root, self._id, jobs)
        self._is_roster_stale, self._roster_due = False, began + (time.monotonic() - began) / _ROSTER_SHARE

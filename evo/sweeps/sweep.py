"""Conducting a sweep: what is left of it, as far as its cap allows."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Protocol

from evo.analysis.reporting import Report, report
from evo.analysis.result import Spent
from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.experiment.own_code import own_code
from evo.experiment.settings import Settings
from evo.sweeps import folder, shares
from evo.sweeps.grid import Grid
from evo.sweeps.jobs import Outcome, Planned, plan_jobs
from evo.sweeps.lanes import open_lanes
from evo.sweeps.launchers import open_launcher
from evo.tracking import Parent, SweepTracker

log = logging.getLogger(__name__)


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
        points = grid.points()
        settings = {point.setting: point.config for point in points}.values()
        for config in settings:
            Settings.of(config)
        self.options = grid.options
        self.root = grid.root({name: code for each in settings for name, code in own_code(each).items()})
        self._id = folder.sweep_id(self.root)
        self.jobs = plan_jobs(points, self.root)
        if self.options.usd is not None:
            shares.check_cap(self.jobs, self.options.usd)
        self.outcomes: dict[str, Outcome] = {}
        """By folder, of the jobs that have finished, and of those that this process has tried."""
        self._spent: dict[str, Spent] = {}
        self._told: set[str] = set()
        for each in self.jobs:
            if error := each.job.error:
                self.outcomes[each.job.folder] = Outcome(error=error, status=InputError.status)
            else:
                self._look_at(each)

    @property
    def left(self) -> list[Planned]:
        """The jobs that have no outcome yet, in the order in which they start."""
        return [each for each in self.jobs if each.job.folder not in self.outcomes]

    @property
    def usd(self) -> float:
        """What the jobs have cost so far, lost calls at their worst case; infinite if a price is unknown."""
        return math.fsum(map(shares.charged, self._spent.values()))

    def begun(self, planned: Planned) -> bool:
        """Whether the job has a journal."""
        return planned.job.folder in self._spent

    def worst_case(self, planned: Planned) -> float:
        """The most that the job can still cost."""
        if planned.job.folder in self.outcomes:
            return 0.0
        most = shares.most_dollars(planned)
        return (
            most if most == math.inf else max(most - shares.charged(self._spent.get(planned.job.folder)), 0)
        )

    def run(self, view: View) -> Report:
        """Do the jobs that are left, and write the report. After Ctrl-C the jobs under way are saved."""
        with folder.claimed(self.root):
            self._write_roster()
            tracked = any(each.settings.tracking == "mlflow" for each in self.jobs)
            tracker = SweepTracker(self.root, self._id) if tracked else None
            status = "KILLED"
            try:
                self._launch(self._unlogged(tracker) + self.left, tracker.parent if tracker else None, view)
                written = report(self.root)
                status = "FAILED" if any(each.error for each in self.outcomes.values()) else "FINISHED"
            except KeyboardInterrupt:
                raise KeyboardInterrupt(
                    f"The sweep is saved in {self.root}. The same keys continue it."
                ) from None
            finally:
                if tracker:
                    tracker.finish(status)
        return written

    def _launch(self, jobs: list[Planned], parent: Parent | None, view: View) -> None:
        if not jobs:
            return
        with self._launcher(jobs, view) as launcher:
            while count := self._affordable(jobs):
                wave, jobs = [shares.with_share(each, launcher.count) for each in jobs[:count]], jobs[count:]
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
        return [
            each for each in self.jobs if each.job.folder in finished and each.settings.tracking != "none"
        ]

    def _take(self, planned: Planned, outcome: Outcome) -> None:
        self._look_at(planned)
        self.outcomes[planned.job.folder] = outcome
        if outcome.error:
            self._write_roster()
        for notice in outcome.notices:
            if notice not in self._told:
                self._told.add(notice)
                log.warning("%s", notice)

    def _look_at(self, planned: Planned) -> None:
        """Learn from the job's folder, if it has one, what it has spent and whether it is done."""
        name = planned.job.folder
        try:
            if result := folder.finished(self.root / name):
                self._spent[name], self.outcomes[name] = result.spent, Outcome.of(result, planned.settings)
            elif spent := folder.spent(self.root / name):
                self._spent[name] = spent
        except InputError as error:
            self.outcomes[name] = Outcome(error=str(error), status=error.status)

    def _write_roster(self) -> None:
        errors = {name: each.error for name, each in self.outcomes.items()}
        jobs = (replace(each.job, error=errors.get(each.job.folder)) for each in self.jobs)
        folder.write_roster(self.root, self._id, jobs)

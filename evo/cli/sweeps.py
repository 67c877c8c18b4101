"""A sweep on the terminal: its dry run, its one progress view, and how it ended."""

import logging
import math
from collections import defaultdict

from rich.console import RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from evo.analysis.result import count, dollars
from evo.cli.terminal import console, harmless, say, short
from evo.experiment.composer import Composer
from evo.sweeps import Outcome, Planned, Sweep, View

log = logging.getLogger(__name__)

_MOST_NAMED = 5


def run_sweep(composer: Composer) -> int:
    """Do the sweep, or its dry run, and return the exit status."""
    sweep = Sweep(composer)
    view = _Progress(sweep)
    if sweep.options.dry_run:
        _dry_run(sweep, view)
    else:
        from evo.cli.reports import show  # A dry run needs no pandas.

        done = sum(bool(each.result) for each in sweep.outcomes.values())
        earlier = f", {done:,} of them done before" if done else ""
        say(f"{count(len(sweep.jobs), 'job')} in {short(sweep.root)}{earlier}", "bold")
        with Live(view, console=console, transient=True):
            written = sweep.run(view)
        console.print(view.totals(), style="bold")
        show(written)
    _list_failures(sweep, view)
    capped = sweep.left and not sweep.options.dry_run
    return max([int(bool(capped)), *(each.status for each in sweep.outcomes.values())])


class _Progress(View):
    """A line for each job that ends; on a terminal, also the totals and the jobs under way."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        self._running: dict[str, str] = {}
        self._shared = set.intersection(*(set(each.setting) for each in sweep.jobs))
        self._totals = self.totals()

    def name(self, planned: Planned) -> str:
        """The keys that tell the job from the others."""
        own = (each for each in planned.setting if each not in self._shared)
        return harmless(" ".join([planned.job.task, *own, f"seed={planned.job.seed}"]))

    def totals(self) -> str:
        """How far the sweep has come, in a line."""
        sweep, outcomes = self._sweep, self._sweep.outcomes.values()
        solved = sum(bool(each.result and each.result.accepted) for each in outcomes)
        failed = sum(bool(each.error) for each in outcomes)
        cap = "" if sweep.options.usd is None else f" of {dollars(sweep.options.usd)}"
        parts = [f"{len(outcomes):,} of {count(len(sweep.jobs), 'job')}", f"{solved:,} solved"]
        return " · ".join([*parts, *([f"{failed:,} failed"] if failed else []), _dollars(sweep.usd) + cap])

    def started(self, planned: Planned) -> None:
        self._running[planned.job.folder] = self.name(planned)

    def ended(self, planned: Planned, outcome: Outcome) -> None:
        self._running.pop(planned.job.folder, None)
        self._totals = self.totals()
        result = outcome.result
        cost = (
            f"  ({count(result.spent.candidates, 'candidate')}, {result.spent.seconds:.1f} s)"
            if result
            else ""
        )
        position = f"[{len(self._sweep.outcomes)}/{len(self._sweep.jobs)}]"
        style = "red" if outcome.error else "green" if result and result.accepted else None
        console.print(f"{position} {self.name(planned)}: {_state(outcome)}{cost}", style=style)

    def __rich__(self) -> RenderableType:
        if not console.is_terminal:
            return ""
        grid = Table.grid()
        grid.add_row(ProgressBar(len(self._sweep.jobs), len(self._sweep.outcomes), width=60))
        for line in (self._totals, *(f"  {name} ..." for name in list(self._running.values()))):
            grid.add_row(line)
        return grid


def _state(outcome: Outcome) -> str:
    result = outcome.result
    if outcome.error:
        return "failed"
    if result is None or result.stop_reason == "interrupted":
        return "interrupted"
    if result.accepted:
        return "solved" if result.best.score is None else f"score {result.best.score:g}"
    return "fails the hidden tests" if result.solved else "not solved"


def _dollars(usd: float) -> str:
    return dollars(None if usd == math.inf else usd)


def _dry_run(sweep: Sweep, view: _Progress) -> None:
    rows = []
    for each in sweep.jobs:
        outcome = sweep.outcomes.get(each.job.folder)
        state = _state(outcome) if outcome else "to continue" if sweep.begun(each) else "to run"
        rows.append((view.name(each), state, sweep.worst_case(each)))
    width = max(len(name) for name, _, _ in rows)
    for name, state, worst in rows:
        most = "no limit" if worst == math.inf else f"at most {dollars(worst)}" if worst else ""
        console.print(f"{name:<{width}}  {state:<11}  {most}".rstrip())
    worst, cap = math.fsum(worst for _, _, worst in rows), sweep.options.usd
    cost = "nothing limits their cost: set budget.usd" if worst == math.inf else f"at worst {dollars(worst)}"
    if cap is not None and (room := max(cap - sweep.usd, 0)) < worst:
        cost += f", which sweep.usd holds to {dollars(room)}"
    left = f"{len(sweep.left):,} of {count(len(rows), 'job')} to do"
    say(f"{left} in {short(sweep.root)}; {cost}. Nothing was run.", "bold")


def _list_failures(sweep: Sweep, view: _Progress) -> None:
    by_error = defaultdict(list)
    for each in sweep.jobs:
        if (outcome := sweep.outcomes.get(each.job.folder)) and outcome.error:
            by_error[outcome.error].append(view.name(each))
    for error, names in by_error.items():
        more = f"; and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
        log.error("evo: %s%s: %s", "; ".join(names[:_MOST_NAMED]), more, error)

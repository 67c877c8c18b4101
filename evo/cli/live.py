"""A run while it goes on: a live panel on a terminal, and a line for each generation in a pipe."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from rich.console import RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table

from evo.analysis.result import Spent, Summary, dollars
from evo.cli.person import AtTerminal, has_input
from evo.cli.terminal import console, harmless
from evo.experiment.folder import RunFolder
from evo.experiment.plan import Plan
from evo.journal import Entry
from evo.journal.records import Generation
from evo.runtime import Budget


@contextmanager
def watch(plan: Plan, folder: RunFolder) -> Iterator[AtTerminal | None]:
    """Show the run in `folder` until the block ends."""
    resumed = " (continued)" if folder.summary.spent.candidates else ""
    method = f"{plan.settings.strategy_name} with {plan.ensemble.label}"
    heading = f"{plan.task.name}: {method}, seed {plan.settings.seed}{resumed}"
    view = _View(harmless(heading), plan.settings.budget, folder)
    folder.journal.follow(view, only=Generation)
    view.begin()
    with Live(view, console=console, transient=True) if console.is_terminal else nullcontext() as live:
        yield AtTerminal(live) if has_input() else None
    _explain_refusals(folder.summary)


def _explain_refusals(summary: Summary) -> None:
    """If most edits were refused, say why: the model may need another format."""
    candidates = summary.spent.candidates
    if summary.refusals > candidates / 2:
        reason = harmless(summary.last_refusal.partition("\n")[0])
        console.print(f"{summary.refusals} of {candidates} edits were refused. The last: {reason}")


class _View:
    def __init__(self, heading: str, budget: Budget, folder: RunFolder) -> None:
        self._heading = heading
        self._budget = budget
        self._folder = folder
        self._spinner = Spinner("dots", "Running the tests on the unpatched code")
        self._latest: Entry | None = None
        self._now: Generation | None = None
        self._begun = False

    def begin(self) -> None:
        """Of the generations that earlier processes have made, only the last is shown."""
        self._begun = True
        if self._latest:
            self(self._latest)

    def __call__(self, entry: Entry) -> None:
        self._latest = entry
        if not self._begun:
            return
        before, now = self._now, entry.parse(Generation)
        if before is None:
            console.print(self._heading, style="bold")
        # The panel is wiped at the end, so on a terminal each gain leaves a line above it.
        gained = before is None or (now.fitness, now.score) != (before.fitness, before.score)
        if gained or not console.is_terminal:
            console.print(_line(now, self._budget, entry.seconds), soft_wrap=not console.is_terminal)
        self._now = now

    def __rich__(self) -> RenderableType:
        now, spent, budget = self._now, self._folder.summary.spent, self._budget
        if now is None:
            return self._spinner
        grid = Table.grid(padding=(0, 2))
        tests = f"{now.tests_passed} of {now.tests_total}" + (
            "" if now.score is None else f", score {now.score:g}"
        )
        grid.add_row()
        grid.add_row("generation", str(now.generation))
        grid.add_row("best tests passed", tests, ProgressBar(1, now.fitness, width=30))
        if "cells" in now.metrics:
            grid.add_row("cells filled", f"{now.metrics['cells']:g}")
        grid.add_row(
            "candidates",
            f"{spent.candidates:,}" + (f" of {budget.candidates:,}" if budget.candidates else ""),
        )
        cap = "" if budget.usd is None else f" of {dollars(budget.usd)}"
        grid.add_row("spent", f"{dollars(spent.usd)}{cap}, {spent.tokens:,} tokens")
        grid.add_row("time left", self._time_left(spent))
        return grid

    def _time_left(self, spent: Spent) -> str:
        """Until the first limit is reached, at the pace so far. A fix may end the run sooner."""
        budget, seconds = self._budget, self._folder.journal.seconds
        pairs = (
            (budget.candidates, spent.candidates),
            (budget.usd, spent.usd),
            (budget.tokens, spent.tokens),
        )
        left = [spent.seconds * limit / used - seconds for limit, used in pairs if limit and used]
        left += [60 * budget.minutes - seconds] if budget.minutes else []
        if not left:
            return "not known"
        minutes, rest = divmod(round(max(min(left), 0)), 60)
        return f"at most about {minutes}:{rest:02}"


def _line(now: Generation, budget: Budget, seconds: float) -> str:
    parts = [f"generation {now.generation:>3}", f"tests {now.tests_passed}/{now.tests_total}"]
    parts += [] if now.score is None else [f"score {now.score:g}"]
    parts += [f"cells {now.metrics['cells']:>2g}"] if "cells" in now.metrics else []
    parts += [f"candidates {now.candidates:>4}" + (f"/{budget.candidates}" if budget.candidates else "")]
    return "  ".join([*parts, dollars(now.usd), f"{seconds:.1f} s"])

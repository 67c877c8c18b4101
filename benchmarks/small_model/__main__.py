"""Compares the four strategies at equal budgets, with SmolLM2-1.7B on bugs in released packages.

    python -m benchmarks.small_model

Stop it at any time. The same command goes on where it was, and --report only prints what is done.
"""

import argparse
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

import evo
from benchmarks.small_model.bugs import BUGS, Bug

STRATEGIES = ("evolve", "best_of_n", "refine", "rex")
SETTINGS = (
    *("models=local", "models.fast._target_=benchmarks.small_model.model.Paired"),
    *("prompts.tokens=150", "models.fast.max_tokens=192"),  # Only short functions are rewritten.
    *("review=none", "tracking=none", "workers=1"),
)


@dataclass(frozen=True)
class Outcome:
    """What one run achieved, and what it spent."""

    solved: bool
    accepted: bool
    calls: int
    tokens: int

    def __str__(self) -> str:
        return f"{self.calls}{'' if self.accepted else '*'}" if self.solved else "-"


Round = dict[str, Outcome]
"""The runs of one task and seed, by strategy."""


@dataclass(frozen=True)
class Comparison:
    """The rounds at one budget. Replies are shared with other budgets in `out`."""

    out: Path
    candidates: int
    window: int
    threads: int

    def play(self, bug: Bug, seed: int) -> None:
        """Do a round. One that was cut short starts over, and reads its replies back."""
        folder = self._file(bug, seed).with_suffix("")
        shutil.rmtree(folder, ignore_errors=True)
        task = bug.write(folder / bug.name)
        outcomes = {each: asdict(self._run(task, each, seed, folder / each)) for each in STRATEGIES}
        (folder / "round.json").write_text(json.dumps(outcomes))
        (folder / "round.json").replace(self._file(bug, seed))

    def played(self, bug: Bug, seed: int) -> Round | None:
        """The round, if all its runs are done."""
        if not (file := self._file(bug, seed)).exists():
            return None
        return {each: Outcome(**fields) for each, fields in json.loads(file.read_text()).items()}

    def _file(self, bug: Bug, seed: int) -> Path:
        return self.out / f"candidates-{self.candidates}-window-{self.window}" / f"{bug.name}-{seed}.json"

    def _run(self, task: Path, strategy: str, seed: int, out: Path) -> Outcome:
        result = evo.run(
            *SETTINGS,
            f"strategy={strategy}",
            f"models.fast.threads={self.threads}",
            f"+models.fast.seed={seed}",
            f"+models.fast.folder='{self.out / 'replies'}'",
            task=str(task),
            out=str(out),
            seed=seed,
            window=self.window,
            budget={"candidates": self.candidates},
        )
        return Outcome(result.solved, result.accepted, result.spent.model_calls, result.spent.tokens)


def report(comparison: Comparison, seeds: Sequence[int]) -> None:
    """Print the totals of the rounds that are done, and each task's calls by seed."""
    rounds = {bug: [each for seed in seeds if (each := comparison.played(bug, seed))] for bug in BUGS}
    totals = Table("strategy", "runs", "solved", "hidden tests too", "calls", "tokens", box=box.MARKDOWN)
    for strategy in STRATEGIES:
        runs = [asdict(each[strategy]) for played in rounds.values() for each in played]
        sums = (sum(run[column] for run in runs) for column in ("solved", "accepted", "calls", "tokens"))
        totals.add_row(strategy, str(len(runs)), *(f"{each:,}" for each in sums))
    tasks = Table("task", "faults", *STRATEGIES, box=box.MARKDOWN)
    for bug, played in rounds.items():
        cells = (" ".join(str(each[strategy]) for each in played) for strategy in STRATEGIES)
        tasks.add_row(bug.name, str(len(bug.faults)), *cells)
    Console(width=120).print(totals, tasks, "Calls to solve, by seed. -: not solved. *: hidden tests fail.")


def main() -> None:
    """Each seed goes through all tasks before the next, so that a part of the whole is balanced too."""
    parser = argparse.ArgumentParser(description="Compare the strategies with a real small model.")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--candidates", type=int, default=10, help="the budget of each run")
    parser.add_argument("--window", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path("runs/small_model"))
    parser.add_argument("--report", action="store_true", help="print what is done, and run nothing")
    options = parser.parse_args()
    comparison = Comparison(options.out.resolve(), options.candidates, options.window, options.threads)
    try:
        for seed, bug in product([] if options.report else options.seeds, BUGS):
            if not comparison.played(bug, seed):
                print(f"{bug.name}, seed {seed}", flush=True)
                comparison.play(bug, seed)
    finally:
        report(comparison, options.seeds)


if __name__ == "__main__":
    main()

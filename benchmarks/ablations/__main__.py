"""Strategies, the knobs of `evolve`, and routers, at equal budgets with the simulated model."""

import argparse
import asyncio
import statistics
import tempfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from scipy.stats import bootstrap

from benchmarks.ablations.lab import Lab, Outcome, Setting
from benchmarks.ablations.tasks import TASKS

Runs = Sequence[Outcome]

METHODS = [
    "strategy=evolve",
    "strategy=best_of_n",
    "strategy=refine",
    "strategy=rex",
    "strategy=evolve window=1",
    "strategy=refine window=1",
    "strategy.islands=2",
    "strategy.islands=4",
    "strategy.greed=0",
    "strategy.greed=0.8",
    "strategy.operators=[edit,repair,minimise]",
    "strategy.operators=[edit,crossover,minimise]",
    "strategy.measures=[tests,size,files]",
]
ROUTERS = {
    "bandit": "router=bandit",
    "escalate": "router=escalate",
    "fixed": "router=fixed",
    "fast only": "router=fixed router.strong_share=0",
}
STRONG_ONLY = "router=fixed router.strong_share=1"
WEAK_SKILLS = (0, 0.05, 0.1, 0.15)
WEAK_PRICE = 0.1
"""As a share of the strong tier's."""


async def search(group: str, seeds: range) -> Table:
    """Runs solved, and the median and quartiles of their model calls, for each method on each task."""
    columns = [await _runs(group, task, [Setting(each) for each in METHODS], seeds) for task in TASKS[group]]
    rows = [[method, *(_calls(column[Setting(method)]) for column in columns)] for method in METHODS]
    return _table(["keys", *TASKS[group]], rows)


async def routers(group: str, seeds: range) -> Table:
    """Runs solved, and dollars as a share of strong-only's, for each router and skill of the weak tier."""
    settings = {
        name: [Setting(keys, fast=(skill, WEAK_PRICE)) for skill in WEAK_SKILLS]
        for name, keys in ROUTERS.items()
    }
    wanted = [Setting(STRONG_ONLY), *(each for row in settings.values() for each in row)]
    runs = await _runs(group, "several", wanted, seeds)
    strong = runs[Setting(STRONG_ONLY)]
    rows = [[name, *(_dollars(runs[each], strong) for each in row)] for name, row in settings.items()]
    rows.append(["strong only", *[f"{_solved(strong)}, 1"] * len(WEAK_SKILLS)])
    return _table(["router", *(f"weak skill {skill}" for skill in WEAK_SKILLS)], rows)


async def check(group: str, seeds: range) -> Table:
    """The defaults on independent bugs: with shared test results, and through `evo.run` with none."""
    (shared,) = (await _runs(group, "several", [Setting()], seeds)).values()
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(group, "several", Path(folder))
        plain = [await asyncio.to_thread(lab.unassisted, Setting(), seed) for seed in seeds]
    rows = [
        [name, _calls(runs), " ".join(str(run.calls) for run in runs), *_prompts(runs)]
        for name, runs in (("shared results", shared), ("evo.run", plain))
    ]
    return _table(["runs", "solved, calls", "calls by seed", "median prompt", "with a faulty line"], rows)


async def _runs(group: str, task: str, settings: Collection[Setting], seeds: range) -> Mapping[Setting, Runs]:
    with tempfile.TemporaryDirectory() as folder:
        async with Lab(group, task, Path(folder)).opened() as run:
            return {setting: [await run(setting, seed) for seed in seeds] for setting in settings}


def _solved(runs: Runs) -> str:
    return f"{sum(run.solved for run in runs)}/{len(runs)}"


def _calls(runs: Runs) -> str:
    """A run that did not solve its task counts with all the calls that it made."""
    low, median, high = np.percentile([run.calls for run in runs], [25, 50, 75])
    return f"{_solved(runs)}, {median:g} ({low:.0f}-{high:.0f})"


def _prompts(runs: Runs) -> list[str]:
    on_target = statistics.fmean(run.on_target for run in runs)
    return [f"{statistics.median(run.prompt for run in runs):,.0f}", f"{on_target:.0%}"]


def _dollars(runs: Runs, strong: Runs) -> str:
    """The ratio of the bills, with its 95% interval."""
    bills = [run.usd for run in runs], [run.usd for run in strong]
    interval = bootstrap(bills, lambda a, b: a.mean() / b.mean(), n_resamples=2000, rng=0).confidence_interval
    return f"{_solved(runs)}, {sum(bills[0]) / sum(bills[1]):.2f} ({interval.low:.2f}-{interval.high:.2f})"


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    table = Table(*headings, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*row)
    return table


def main() -> None:
    """Print the tables that the command line names."""
    studies = {each.__name__: each for each in (search, routers, check)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablations", description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--tasks", choices=TASKS, default="reported")
    parser.add_argument("--seeds", type=int, default=20, help="how many")
    parser.add_argument("--first-seed", type=int, default=100, help="tuning used those below 100")
    arguments = parser.parse_args()
    if arguments.seeds < 2:
        parser.error("--seeds must be 2 or more, since the tables give a spread.")
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    Console(width=200, markup=False).print(asyncio.run(studies[arguments.study](arguments.tasks, seeds)))


if __name__ == "__main__":
    main()

"""How long `evo report` takes over many runs: from their digests, and from their journals alone.

    python -m benchmarks.report --runs 5000

A few real runs of the offline engine are copied, each copy with a header that names another task, setting
and seed. The whole command is timed, with its figures. 5,000 runs take about 1 GB of the temporary folder.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random

from rich import box
from rich.console import Console
from rich.table import Table

import evo
from evo.journal import FILE_NAME

SETTINGS, SEEDS = 5, 10


def real_journals(folder: Path) -> list[bytes]:
    """The journals of four runs, some of which run out of candidates."""
    keys = ["task=python-multi-fault", "tracking=none", "budget.candidates=64"]
    runs = [evo.run(*keys, seed=seed, out=folder / str(seed)) for seed in range(4)]
    return [(run.folder / FILE_NAME).read_bytes() for run in runs]


def copy_runs(journals: Sequence[bytes], root: Path, count: int) -> int:
    """Write `count` runs beneath `root`, and return their size in bytes."""
    rng, size = Random(0), 0
    for number in range(count):
        first, rest = rng.choice(journals).split(b"\n", 1)
        (task, seed), islands = divmod(number // SETTINGS, SEEDS), number % SETTINGS + 1
        entry = json.loads(first)
        entry["data"] |= {"id": f"{number:032x}", "task": f"task-{task}", "seed": seed}
        entry["data"]["identity"] |= {"seed": seed, "strategy.islands": islands}
        (folder := root / f"run-{number}").mkdir(parents=True)
        header = json.dumps(entry, separators=(",", ":")).encode()
        size += (folder / FILE_NAME).write_bytes(header + b"\n" + rest)
    return size


def timed_report(root: Path, count: int) -> tuple[float, float]:
    """The command's seconds on the clock, and on all processors."""
    before, began = _processor_seconds(), time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-m", "evo", "report", root, "--json"])
    seconds = time.perf_counter() - began
    if sum(group["finished"] for group in json.loads(printed)["groups"]) != count:
        raise SystemExit("The report does not count every run as finished.")
    return seconds, _processor_seconds() - before


def _processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description="Time evo report over many runs.")
    parser.add_argument("--runs", type=int, default=5000)
    parser.add_argument("--like", type=Path, help="a folder of finished runs to copy, instead of new ones")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="evo-report-") as name:
        root = Path(name, "runs")
        given = options.like and [file.read_bytes() for file in sorted(options.like.rglob(FILE_NAME))]
        size = copy_runs(given or real_journals(Path(name, "real")), root, options.runs)
        table = Table(f"{options.runs:,} runs, {size / 1e6:,.0f} MB", "seconds", "CPU s", box=box.MARKDOWN)
        # The first report stores the digests, as each run does when it ends.
        for source in ("from the journals", "from the digests"):
            table.add_row(source, *(f"{each:.1f}" for each in timed_report(root, options.runs)))
    Console().print(table)


if __name__ == "__main__":
    main()

"""How soon evo starts, and whether its pace and its memory hold over a long run. Linux only.

    python -m benchmarks.endurance --candidates 20000

A stand-in provider answers each call with new code that mends nothing. All else is at its default: the task's
real tests, the sandbox, the journal and MLflow.
"""

# mypy: allow-untyped-calls

import argparse
import math
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks.peers import work
from benchmarks.peers.processes import memory
from benchmarks.released import with_faults
from evo import journal
from evo.journal.records import Proposed
from tests.standin import Json, Response, StandIn
from tests.tasks import block, command

TASKS = {"calculator": work.calculator, "semver": work.semver}
REPEATS = 5
Row = tuple[str, str]


@dataclass(frozen=True)
class Sample:
    """Proportional set sizes in MB, when so many calls had been made."""

    calls: int
    own: float
    workers: float


class Provider:
    """Answers for the stand-in, and notes when it was asked."""

    def __init__(self, task: work.Work, latency: float) -> None:
        self.asked: list[float] = []
        self._task, self._model, self._latency = task, work.stamping(task), latency

    def __call__(self, request: Json) -> Response:
        self.asked.append(time.monotonic())
        edit = self._model("", request["seed"])
        return Response(text=block(self._task.path, *edit) if edit else "", delay=self._latency)


@contextmanager
def started(folder: Path, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    """The command `evo` at work in `folder`. It is stopped with the block."""
    with subprocess.Popen(command(*arguments), cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def until_help(folder: Path) -> float:
    """Seconds for `evo --help`."""
    began = time.monotonic()
    subprocess.run(command("--help"), cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - began


def until_judged(folder: Path) -> float:
    """Seconds from starting `evo run`, with no keys but `out`, until it has judged a candidate."""
    out, began = Path(tempfile.mkdtemp(dir=folder)), time.monotonic()
    with started(folder, "run", f"out={out}") as process:
        while process.poll() is None:
            with suppress(FileNotFoundError):
                if any(entry.data["outcome"] == "judged" for entry in journal.read(out, Proposed)):
                    return time.monotonic() - began
            time.sleep(0.02)
    raise SystemExit("The offline run judged no candidate.")


def long_run(folder: Path, task: work.Work, options: argparse.Namespace) -> Iterator[Row]:
    """One run, and then its resume with a raised budget."""
    provider, candidates = Provider(task, options.latency), options.candidates
    repo = with_faults(task.original, task.faults, folder / "repo")
    with StandIn(provider) as server:
        keys = [f"task={repo}", f"test=pytest {task.pytest}", "out=long", f"window={options.window}"]
        keys += ["models=endpoint", f"models.api_base={server.url}", f"budget.candidates={candidates}"]
        keys += ["models.fast.name=small", "models.strong.name=large"]
        keys += ["models.fast.price=[1,2]", "models.strong.price=[10,20]"]
        samples, began = [], time.monotonic()
        with started(folder, "run", *keys, "budget.usd=null") as process:
            while process.poll() is None:
                with suppress(psutil.Error):
                    samples.append(_sample(psutil.Process(process.pid), len(provider.asked)))
                server.requests.clear()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
        if process.returncode:
            raise SystemExit(f"{shlex.join(['evo', 'run', *keys])} failed.")
        yield "first request, s", f"{provider.asked[0] - began:.1f}"
        yield from _rates(folder / "long")
        yield from _memory(samples, candidates)
        yield "from the last request to the exit, s", f"{time.monotonic() - provider.asked[-1]:.1f}"

        provider.asked.clear()
        began = time.monotonic()
        with started(folder, "resume", "long", f"budget.candidates={2 * candidates}") as process:
            while not provider.asked and process.poll() is None:
                time.sleep(0.01)
        yield "resume, until its first new request, s", f"{provider.asked[0] - began:.1f}"


def _sample(process: psutil.Process, calls: int) -> Sample:
    workers = sum(map(memory, process.children(recursive=True)))
    return Sample(calls, memory(process) / 1e6, workers / 1e6)


def _rates(out: Path) -> Iterator[Row]:
    taken = [(entry.seconds, entry.data["fitness"]) for entry in journal.read(out, Proposed)]
    yield "candidates whose tests ran", f"{sum(bool(fitness) for _, fitness in taken):,} of {len(taken):,}"
    tenth = len(taken) // 10
    spans = {"first tenth": taken[: tenth + 1], "last tenth": taken[-tenth - 1 :], "whole run": taken}
    rates = {name: (len(span) - 1) / (span[-1][0] - span[0][0]) for name, span in spans.items()}
    for name, rate in rates.items():
        yield f"candidates/s, {name}", f"{rate:.1f} ({rate / rates['first tenth']:.0%})"


def _memory(samples: list[Sample], candidates: int) -> Iterator[Row]:
    # The first tenth is left out, because libraries are still being loaded.
    for name, tenth in {"second tenth": 1, "last tenth": 9}.items():
        within = [each for each in samples if 10 * each.calls // candidates == tenth]
        own, workers = (
            median([getattr(s, part) for s in within] or [math.nan]) for part in ("own", "workers")
        )
        yield f"MB of evo + its workers, {name}", f"{own:.0f} + {workers:.0f}"
    yield "MB of both, at most", f"{max(each.own + each.workers for each in samples):.0f}"


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description="Measure evo's start, and a long run.")
    parser.add_argument("--candidates", type=int, default=20_000, help="at least ten windows")
    parser.add_argument("--task", choices=TASKS, default="calculator")
    parser.add_argument("--window", type=int, default=8)
    parser.add_argument("--latency", type=float, default=0, help="seconds that the stand-in takes to answer")
    options = parser.parse_args()
    if options.candidates < 10 * options.window:
        parser.error("--candidates must be at least ten times --window.")
    table = Table("measure", f"{options.task}, window {options.window}", box=box.MARKDOWN)
    with tempfile.TemporaryDirectory(prefix="evo-endurance-") as name:
        for title, measure in {"`evo --help`": until_help, "first offline candidate": until_judged}.items():
            table.add_row(f"{title}, s", f"{median(measure(Path(name)) for _ in range(REPEATS)):.2f}")
        for row in long_run(Path(name), TASKS[options.task](), options):
            table.add_row(*row)
    Console().print(table)


if __name__ == "__main__":
    main()

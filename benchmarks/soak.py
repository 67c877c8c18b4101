"""Runs evo against a failing provider and hostile candidates, and fails on any leak. Linux only.

    python -m benchmarks.soak --minutes 30

Half of the time goes to short runs that are interrupted, killed and resumed, and half to one long run.
"""

# mypy: allow-untyped-calls

import argparse
import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median

import psutil

from evo.journal import FILE_NAME
from evo.journal.records import Call
from tests.standin import Json, Response, StandIn
from tests.tasks import FIX_CART, FIX_TAX, block, command, endpoint, records, task_folder

PR_SET_CHILD_SUBREAPER = 36
FAULTS = (
    *(Response(429, {"Retry-After": "1"}), Response(500), Response(503), Response(body="<html>")),
    *(Response(drop=True), Response(delay=5), Response(text=""), Response(finish_reason="length")),
)
HOSTILE = (
    "while True: pass",
    "import subprocess; subprocess.Popen(['sleep', '120'], start_new_session=True)",
    "import os, time; os.fork() or (os.setsid(), time.sleep(120), os._exit(0))",
    "print('x' * 20_000_000)",
    "import tempfile; tempfile.NamedTemporaryFile(delete=False).write(bytes(1_000_000))",
    "import os; os.abort()",
    "import os; os._exit(0)",
)
ALLOWED_GROWTH = {"own MB": 30, "workers' MB": 60, "descriptors": 12, "processes": 6, "temporary files": 100}
"""Between the second quarter of the long run and its last. Calls and evaluations in flight make it vary."""

luck = Random()


def answer(request: Json) -> str | Response:
    """A fault in one attempt of five; else an edit that follows from the request."""
    if luck.random() < 0.2:
        return luck.choice(FAULTS)
    rng = Random(request["seed"])
    line = rng.choice(HOSTILE) if rng.random() < 0.2 else "pass"
    edit = block("shop/cart.py", "    amount = 0", f"    {line}\n    amount = {request['seed']}")
    return str(rng.choice([FIX_CART, FIX_TAX]) if rng.random() < 0.05 else edit)


@dataclass
class Soak:
    """Each part yields what it finds wrong."""

    server: StandIn
    task: Path
    scratch: Path

    def stop_and_go(self, out: Path) -> Iterator[str]:
        """One short run, stopped a few times at random."""
        stops = [luck.choice([signal.SIGINT, signal.SIGTERM, signal.SIGKILL]) for _ in range(2)]
        for stop in [*stops, None]:
            had = records(out, Call) if (out / FILE_NAME).exists() else []
            self.server.requests.clear()
            with self._start(out, "budget.candidates=40") as process:
                if stop:
                    self._await_requests(process, luck.randint(1, 30))
                    time.sleep(luck.uniform(0, 2))
                    process.send_signal(stop)
            if {call.request.seed for call in had} & {request["seed"] for request in self.server.requests}:
                yield f"{out.name}: a reply was bought again"
            yield from self._strays(out)
        yield from self._aftermath(out, process, ", ".join(stop.name for stop in stops))

    def long_run(self, out: Path, minutes: float) -> Iterator[str]:
        """One run, which must not grow."""
        samples = []
        self.server.requests.clear()
        with self._start(out, "budget.candidates=null", f"budget.minutes={minutes}") as process:
            self._await_requests(process, 1)
            while not (out / "best.patch").exists() and process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    samples.append(self._sample(psutil.Process(process.pid)))
                self.server.requests.clear()
                time.sleep(0.5)
        quarter = max(len(samples) // 4, 1)
        for name, allowed in ALLOWED_GROWTH.items():
            series = [sample[name] for sample in samples]
            early, late = median(series[quarter : 2 * quarter] or series), median(series[-quarter:])
            print(f"{name}: {early:.0f}, then {late:.0f}")
            if late > early + allowed:
                yield f"{name} grew from {early:.0f} to {late:.0f}"
        yield from self._strays(out)
        yield from self._aftermath(out, process, "no stop")

    def _start(self, out: Path, *budget: str) -> subprocess.Popen[bytes]:
        keys = [*endpoint(self.server), "models.fast.timeout=3", "models.strong.timeout=3", "stop=budget"]
        keys += [f"task={self.task}", f"out={out}", f"seed={out.name}", *budget]
        resumable = (out / "config.yaml").exists()
        with out.with_suffix(".log").open("ab") as log:
            return subprocess.Popen(
                command("resume", out) if resumable else command("run", *keys),
                env=os.environ | {"TMPDIR": str(self.scratch)},
                stdout=log,
                stderr=log,
            )

    def _await_requests(self, process: subprocess.Popen[bytes], count: int) -> None:
        while len(self.server.requests) < count and process.poll() is None:
            time.sleep(0.01)

    def _sample(self, process: psutil.Process) -> dict[str, float]:
        family = process.children(recursive=True)
        return {
            "own MB": process.memory_info().rss / 1e6,
            "workers' MB": sum(each.memory_info().rss for each in family) / 1e6,
            "descriptors": process.num_fds(),
            "processes": len(family),
            "temporary files": sum(len(files) for _, _, files in os.walk(self.scratch)),
        }

    def _strays(self, out: Path) -> Iterator[str]:
        """Whatever outlives evo has become a child of this process."""
        _, alive = psutil.wait_procs(psutil.Process().children(recursive=True), timeout=10)
        for stray in alive:
            with suppress(psutil.NoSuchProcess):
                yield f"{out.name}: {stray.cmdline()} outlived the run"
                stray.kill()

    def _aftermath(self, out: Path, process: subprocess.Popen[bytes], stops: str) -> Iterator[str]:
        yield from (f"{out.name}: {path.name} was left behind" for path in self.scratch.iterdir())
        said = out.with_suffix(".log").read_text()
        if process.returncode or "Traceback" in said:
            yield f"{out.name}: ended with status {process.returncode}, and said:\n{said[-3000:]}"
        else:
            print(f"run {out.name} ({stops}): {json.loads((out / 'result.json').read_text())['spent']}")


def main() -> int:
    """Exit status 1 means that something leaked or failed."""
    parser = argparse.ArgumentParser(description="Soak evo in faults, and look for leaks.")
    parser.add_argument("--minutes", type=float, default=30)
    half = parser.parse_args().minutes / 2
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # If it is ignored here, it is in evo too.
    with tempfile.TemporaryDirectory(prefix="evo-soak-") as name, StandIn(answer) as server:
        root, findings, runs = Path(name), list[str](), 0
        (root / "scratch").mkdir()
        soak = Soak(server, task_folder(root / "shop", settings={"timeout": 3}), root / "scratch")
        end = time.monotonic() + 60 * half
        while time.monotonic() < end:
            findings += soak.stop_and_go(root / str(runs := runs + 1))
        findings += soak.long_run(root / "0", half)
    print("\n".join(findings) or "Nothing leaked.")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())

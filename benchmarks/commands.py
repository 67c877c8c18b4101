"""How long each command and each Python call takes, on a small input and on one ten times the usual size.

    python -m benchmarks.commands      # --sizes small, --only runs

The usual size is taken to be a repository of 300 modules with a test each, a sweep of 150 runs, and a run of
2,000 candidates. The repository is generated, and a scripted agent mends its one fault at the first try, so
what is timed is evo's own work and the tests'. `evo pr` is left out, as it needs GitHub.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import evo
from benchmarks.page import long_run
from benchmarks.report import copy_runs, real_journals
from evo.analysis.distilling import distil
from tests.branches.repos import git
from tests.tasks import block, command, write

Times = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Size:
    modules: int
    runs: int
    candidates: int


SIZES = {"small": Size(10, 10, 100), "ten times the usual": Size(3000, 1500, 20_000)}
_FUNCTION = (
    'def rule_{0}(amount, rate):\n    """Rule {0}."""\n    share = amount * rate\n    return share + {0}\n'
)
_FAULTY, _RIGHT = "    return amount - amount * rate", "    return amount + amount * rate"
_TEST = "from shop.tax import with_tax\n\n\ndef test_tax():\n    assert with_tax(10, 0.5) == 15\n"
_SPEC = (
    "---\ntests: [tests/test_tax.py]\n---\n\n# Add the tax\n\n## Problem\n\nIt is taken off.\n\n"
    "## Requirements\n\n- REQ-1: It is added.\n\n## Acceptance criteria\n\n- [ ] 10 at 50% is 15.\n"
)
_IN_A_REPOSITORY = (
    *("--help", "init --force", "doctor", "run out=runs/one", "resume runs/one", "review", "grade runs/one"),
    *("apply", "status", "abort", "plan 'Add the tax'", "work", "spec lint", "auto", "ask 'Which tax?'"),
    *("team start core", "team status", "team stop core", "merge evo/add-the-tax"),
    *("tasks inject . --out ../broken -n 1", "tasks mine . --out ../mined -n 1", "tasks check ../mined"),
)
_ON_RUNS = (
    *("report many", "compare many many", "stats many", "history many", "report long", "tasks list"),
    *("tasks new fresh", "conform", "run experiment=strategies --dry-run"),
)


def repository(modules: int) -> None:
    """Make the working folder a repository in which a fault was mended, and has come back."""
    files = {"shop/__init__.py": "", "shop/tax.py": f"def with_tax(amount, rate):\n{_FAULTY}\n"}
    for number in range(modules):
        files[f"shop/part_{number}.py"] = "\n\n".join(_FUNCTION.format(each) for each in range(20))
        test = f"from shop import part_{number}\n\n\ndef test_{number}():\n"
        test += f"    assert part_{number}.rule_{number % 20}(2, 3) == {6 + number % 20}\n\n\n"
        path = f"tests/test_{number // 10}.py"
        files[path] = files.get(path, "") + test
    git("init", "-q", "-b", "main")
    git("config", "user.name", "Benchmark")
    git("config", "user.email", "benchmark@example.org")
    mended = {"shop/tax.py": files["shop/tax.py"].replace(_FAULTY, _RIGHT), "tests/test_tax.py": _TEST}
    broken = {"shop/tax.py": files["shop/tax.py"], "specs/tax.md": _SPEC}
    for message, changes in {"Begin": files, "Add the tax": mended, "Take it off": broken}.items():
        write(Path.cwd(), changes)
        git("add", ".")
        git("commit", "-qm", message)


def typed(line: str) -> tuple[str, float]:
    """The seconds from the command's start to its exit."""
    began = time.perf_counter()
    done = subprocess.run(
        command(*shlex.split(line)), stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"evo {line} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return f"evo {line}", time.perf_counter() - began


def in_a_repository(size: Size) -> Times:
    """The commands for one's own code, in the order in which they build on each other."""
    repository(size.modules)
    replies = {"propose": block("shop/tax.py", _FAULTY, _RIGHT), "plan": "Add it.", "debate": "This."}
    script = {"kind": "scripted", "replies": replies | {"verdict": "This."}}
    keys = {"task": ".", "models": "script", "review": "none", "agents": {"script": script}}
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"], capture_output=True)
    yield "(pytest alone)", time.perf_counter() - began
    for line in _IN_A_REPOSITORY:
        yield typed(line)
        if line.startswith("init"):
            Path("evo.yaml").write_text(json.dumps(keys))


def on_runs(size: Size, journals: list[bytes]) -> Times:
    """The commands and calls that read runs. The calls' libraries are loaded already."""
    copy_runs(journals, Path("many"), size.runs)
    for folder in (long_run(Path("long"), size.candidates), *Path("many").iterdir()):
        distil(folder, keep=True)  # As a run does when it ends.
    yield from map(typed, _ON_RUNS)
    many, long = evo.load("many"), evo.load("long")
    calls = {
        "evo.load(many)": lambda: evo.load("many"),
        "many.generations": lambda: many.generations,
        "many.candidates": lambda: many.candidates,
        "long.candidates": lambda: long.candidates,
    }
    for name in ("fitness", "cost", "solve_rate", "frontier", "funnel", "shares", "archive", "lineage"):
        which, study = ("long", long) if name in ("archive", "lineage") else ("many", many)
        calls[f"evo.plot.{name}({which})"] = lambda name=name, study=study: _drawn(name, study)
    _drawn("cost", long)
    for name, call in calls.items():
        began = time.perf_counter()
        call()
        yield name, time.perf_counter() - began


def _drawn(name: str, study: object) -> None:
    evo.plot.save(getattr(evo.plot, name)(study), "figure.pdf")


def main() -> None:
    """Print the seconds as they come."""
    parser = argparse.ArgumentParser(description="Time each command and Python call.")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", choices=["repository", "runs"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="evo-commands-") as name:
        os.environ["EVO_IGNORE_FILES"] = "0"  # The only evo.yaml within reach is the one that it writes.
        os.environ |= {
            "EVO_CONFIG_HOME": f"{name}/config",
            "EVO_DATA_HOME": f"{name}/data",
            "MPLBACKEND": "agg",
        }
        with chdir(name):
            journals = [] if options.only == "repository" else real_journals(Path("real"))
        for label in options.sizes:
            print(label)
            parts = {"repository": in_a_repository(SIZES[label]), "runs": on_runs(SIZES[label], journals)}
            for part in (each for each in parts if options.only in (None, each)):
                (folder := Path(name, label, part)).mkdir(parents=True)
                with chdir(folder):
                    for what, seconds in parts[part]:
                        print(f"{seconds:7.2f} s  {what}", flush=True)


if __name__ == "__main__":
    main()

"""What a repository's size costs, at the start and for each candidate; and what incremental builds save.

    python -m benchmarks.size [--files 0 500 5000] [--builds]

A stand-in model answers at once, with an edit that is new and mends nothing. One worker judges them in turn.
"""

# mypy: allow-untyped-calls

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median

import psutil
from rich import box
from rich.console import Console
from rich.table import Table

from evo.journal.records import Proposed
from evo.repo.bundled import bundled
from tests.standin import Json, StandIn
from tests.tasks import block, command, endpoint, records, write

CHALLENGES = bundled("benchmarks/challenges")
MAX_EXTRA_BYTES = 100_000_000
FROM_NOTHING = {"CARGO_TARGET_DIR": "target", "EVO_TSC_CACHE": ""}


@dataclass(frozen=True)
class Case:
    """A task folder. Its candidates add `statement`, with a number in it, below the `line` of a file."""

    name: str
    folder: Path
    path: str
    line: str
    statement: str


def padded(files: int, folder: Path) -> Case:
    """A bundled task with extra files of 20 kB, up to 100 MB: half modules in packages, and half data."""
    shutil.copytree(CHALLENGES / "python-multi-fault", folder)
    size, rng = min(20_000, MAX_EXTRA_BYTES // (files or 1)), Random(0)
    for n in range(files // 2):
        functions = (f"def step_{n}_{i}(value):\n    return value + {i}\n\n\n" for i in range(size // 48))
        module = f"lending/part{n // 50}/{f'unit{n}' if n % 50 else '__init__'}.py"
        write(folder / "repo", {module: "".join(functions), f"data/{n // 50}/{n}.bin": rng.randbytes(size)})
    line = "def days_late(due: date, returned: date) -> int:"
    return Case(f"{files:,} extra files", folder, "lending/fines.py", line, "    _ = {}")


def rust(crates: int, folder: Path) -> Case:
    """The bundled challenge. With `crates`, it depends on that many more, each of 200 functions."""
    repo = _mended("rust-compile-fix", folder, {"tests/never.rs": "#[test]\nfn never() { panic!() }\n"})
    manifest = (repo / "Cargo.toml").read_text() + "[dependencies]\n"
    function = "pub fn f{0}(v: &[u32]) -> Vec<u32> {{ v.iter().map(|x| x + {0}).collect() }}\n"
    for name in (f"part{n}" for n in range(crates)):
        manifest += f'{name} = {{ path = "{name}" }}\n'
        package = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'
        write(repo / name, {"Cargo.toml": package, "src/lib.rs": "".join(map(function.format, range(200)))})
    write(repo, {"Cargo.toml": manifest})
    line = "    pub fn value(&self) -> u64 {"
    return Case(f"Rust, {crates} extra crates", folder, "src/lib.rs", line, "let _ = {};")


def typescript(modules: int, folder: Path) -> Case:
    """The bundled challenge, beside a chain of `modules` more, each of 30 functions."""
    never = 'import { test } from "node:test";\ntest("never", () => { throw new Error(); });\n'
    repo = _mended("typescript-feature", folder, {"test/never.test.ts": never})
    function = (
        "export function f{0}(v: number[]) {{ return below(v).map((x) => x + {0}).filter(Boolean); }}\n"
    )
    for n in range(modules):
        head = f'import {{ f0 as f }} from "./part{n - 1}";' if n else "const f = (v: number[]) => v;"
        head += "\nconst below: (v: number[]) => number[] = f;\n"
        write(repo, {f"src/part{n}.ts": head + "".join(map(function.format, range(30)))})
    line = "  const problems: Problem[] = [];"
    return Case(f"TypeScript, {modules} extra modules", folder, "src/validation.ts", line, "void {};")


def _mended(challenge: str, folder: Path, failing: Mapping[str, str]) -> Path:
    """The repository of a challenge that builds, and has a test that no candidate passes."""
    shutil.copytree(CHALLENGES / challenge, folder, ignore=shutil.ignore_patterns("hidden"))
    subprocess.run(["git", "apply", folder / "solution.patch"], cwd=folder / "repo", check=True)
    if (folder / "repo/package.json").exists():
        subprocess.run(["npm", "ci"], cwd=folder / "repo", check=True, capture_output=True)
    write(folder / "repo", failing)
    return folder / "repo"


def measure(case: Case, candidates: int, env: Mapping[str, str]) -> list[str]:
    """The time before the first request, between two, and after the last: by the clock, and of CPU."""
    write(case.folder, {"task.yaml": json.dumps({"env": env})})
    moments = [_now()]

    def answer(_: Json) -> str:
        moments.append(_now())
        return str(block(case.path, case.line, f"{case.line}\n{case.statement.format(len(moments))}"))

    with StandIn(answer) as server, tempfile.TemporaryDirectory() as out:
        keys = [f"task={case.folder}", f"out={out}/run", f"budget.candidates={candidates}", "workers=1"]
        subprocess.run(command("run", *keys, "window=1", *endpoint(server)), check=True, capture_output=True)
        moments.append(_now())
        if any(each.outcome == "refused" or each.reason for each in records(f"{out}/run", Proposed)):
            raise RuntimeError(f"{case.name}: a candidate did not reach its tests.")
    cells = []
    for clock in zip(*moments, strict=True):
        first, *between, last = (later - earlier for earlier, later in pairwise(clock))
        # CPU time comes in ticks of 10 ms, so take it over several candidates at once.
        chunks = [between[i : i + 10] for i in range(0, len(between), 10)]
        cells += [
            f"{first:.1f}",
            f"{1000 * median(sum(each) / len(each) for each in chunks):,.0f}",
            f"{last:.1f}",
        ]
    return cells


def _now() -> tuple[float, float]:
    """The clock, and the CPU seconds of all the processes beneath this one."""
    own = psutil.Process()
    cpu = sum(own.cpu_times()[2:4])
    for process in own.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            cpu += sum(process.cpu_times()[:4])
    return time.monotonic(), cpu


def _rows(options: argparse.Namespace, scratch: Path) -> Iterator[list[str]]:
    for files in options.files:
        case = padded(files, scratch / str(files))
        yield [case.name, *measure(case, options.candidates, {})]
    for make, extra in [(rust, 0), (rust, 10), (typescript, 0), (typescript, 200)] if options.builds else []:
        case = make(extra, scratch / f"{make.__name__}{extra}")
        yield [f"{case.name}: built from nothing", *measure(case, options.builds, FROM_NOTHING)]
        yield [f"{case.name}: incremental", *measure(case, options.builds, {})]


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description="Measure what a repository's size costs.")
    parser.add_argument("--files", type=int, nargs="*", default=[0, 500, 5000], help="numbers of extra files")
    parser.add_argument("--candidates", type=int, default=51)
    parser.add_argument(
        "--builds", type=int, nargs="?", const=6, help="also this many candidates each with cargo and tsc"
    )
    spans = ["start (s)", "each (ms)", "end (s)"]
    table = Table("repository", *spans, *(f"CPU: {span}" for span in spans), box=box.MARKDOWN)
    with tempfile.TemporaryDirectory(prefix="evo-size-") as scratch:
        for row in _rows(parser.parse_args(), Path(scratch)):
            table.add_row(*row)
    Console(width=160).print(table)


if __name__ == "__main__":
    main()

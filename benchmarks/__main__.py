"""Runs evo beside OpenEvolve, ShinkaEvolve and GEPA on the same work, and prints the table. Linux only.

    python -m benchmarks
    python -m benchmarks --rows one-file package --tools evo gepa --scale 0.2

Use a quiet machine. The first run installs each peer from PyPI; after that, nothing leaves loopback.
"""

import argparse
import math
import os
import platform
import re
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil
from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks.peers.environments import PYTEST
from benchmarks.peers.rows import CAP, ROWS, Figure, Row
from benchmarks.peers.tools import EVO, TOOLS, Tool
from benchmarks.peers.trial import TrialError


def measure(row: Row, tool: Tool, scale: float) -> tuple[float, ...]:
    """A tool's figures; NaN, with the reason on standard error, if it did not do the work."""
    try:
        values = row.measure(tool, scale)
    except TrialError as error:
        print(error, file=sys.stderr)
        values = (math.nan,) * len(row.figures)
    for figure, value in zip(row.figures, values, strict=True):
        print(f"{tool.name}: {figure.title}: {cell(figure, value)}", file=sys.stderr)
    return values


def cell(figure: Figure, value: float | None) -> str:
    """How a value stands in the table."""
    if value is None:
        return ""
    if math.isnan(value):
        return "FAILED"
    return f"> {CAP}" if math.isinf(value) else format(value, figure.form)


def advantage(figure: Figure, values: Mapping[Tool, float]) -> str:
    """How many times better evo is than the best peer: under 1, it is worse."""
    peers = [value for tool, value in values.items() if tool is not EVO]
    if not peers or not math.isfinite(values.get(EVO, math.nan)) or any(map(math.isnan, peers)):
        return ""
    if figure.more_is_better:
        return f"{values[EVO] / max(peers):.2f}"
    return f"> {CAP / values[EVO]:.2f}" if math.isinf(min(peers)) else f"{min(peers) / values[EVO]:.2f}"


def conditions(tools: Sequence[Tool]) -> str:
    """The hardware and the versions."""
    processor = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    releases = ", ".join(
        release.replace("==", " ") for release in [*(tool.release for tool in tools), PYTEST]
    )
    return (
        f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Linux {platform.release()}, "
        f"Python {platform.python_version()}; {releases}."
    )


def main() -> int:
    """Exit status 1 means that some tool did not do the work."""
    parser = argparse.ArgumentParser("python -m benchmarks", description="Measure evo beside its peers.")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the timed calls and the seeds")
    options = parser.parse_args()
    if not 0 < options.scale <= 100:
        parser.error("--scale must be above 0 and at most 100")
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)  # The tool that is running is then ended too.

    tools, failed = [tool for name, tool in TOOLS.items() if name in options.tools], False
    table = Table("", *(tool.name for tool in tools), "evo, times the best peer", box=box.MARKDOWN)
    for row in (ROWS[name] for name in options.rows):
        measured = {tool: measure(row, tool, options.scale) for tool in tools if row.peers or tool is EVO}
        for index, figure in enumerate(row.figures):
            values = {tool: figures[index] for tool, figures in measured.items()}
            cells = [cell(figure, values.get(tool)) for tool in tools]
            table.add_row(figure.title, *cells, advantage(figure, values))
            failed |= any(map(math.isnan, values.values()))
    Console(width=200).print(table)
    print(conditions(tools))
    return failed


if __name__ == "__main__":
    sys.exit(main())

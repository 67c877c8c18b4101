"""What is printed when a run ends: the patch, the verdict, the cost, and what to type next."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from evo.analysis.result import Result, count
from evo.analysis.sources import sources
from evo.branches.repository import Repository
from evo.cli.terminal import console, harmless, short
from evo.experiment.plan import Plan
from evo.journal.records import CUT_SHORT
from evo.repo import apply_command, bundled_tasks
from evo.tracking import tracking_uri

MAX_LINES = 200
_STYLES = {
    "diff ": "bold",
    "index": "dim",
    "+++ ": "bold",
    "--- ": "bold",
    "@@": "cyan",
    "+": "green",
    "-": "red",
}


def print_summary(result: Result, plan: Plan) -> None:
    """Print how the run ended."""
    if result.patch:
        console.print()
        print_patch(harmless(result.patch), "best.patch")
    console.print()
    console.print(result.verdict, style="bold green" if result.accepted else "bold yellow")
    console.print(result.cost)
    if result.flaky:
        console.print(harmless(f"Set aside as flaky: {', '.join(result.flaky)}"))
    if result.skipped:
        console.print(f"Not counted: {count(len(result.skipped), 'skipped test')}, listed in the report.")
    if cited := sources(result.folder):
        console.print(harmless("\n  ".join(["Sources:", *cited])))
    console.print(harmless(f"Report: {short(result.folder / 'report.md')}"))
    console.print()
    for purpose, command in _next_commands(result, plan):
        console.print(f"{purpose}:")
        console.print(harmless(f"  {command}"), style="cyan")


def print_patch(patch: str, file: str) -> None:
    """Print the start of a patch, all of which is in `file`."""
    lines = patch.rstrip("\n").split("\n")
    for line in lines[:MAX_LINES]:
        console.print(
            line, style=next((style for start, style in _STYLES.items() if line.startswith(start)), None)
        )
    if lines[MAX_LINES:]:
        console.print(harmless(f"... and {len(lines) - MAX_LINES} more lines, in {file}"), style="dim")


def _next_commands(result: Result, plan: Plan) -> Iterator[tuple[str, str]]:
    resume = shlex.join(["evo", "resume", short(result.folder)])
    limit = getattr(plan.settings.budget, result.stop_reason, None)
    if result.stop_reason in CUT_SHORT:
        yield "To go on, once the error below is put right" if result.error else "To go on", resume
        return
    if limit is not None:
        yield "To search further", f"{resume} budget.{result.stop_reason}={2 * limit or 1}"
    if plan.ensemble.offline and not result.accepted:
        keys = [f"{key}={plan.config[key]}" for key in ("task", "goal", "test") if plan.config[key]]
        yield "To try a paid language model", shlex.join(["evo", "run", *keys, "models=anthropic"])
    if plan.settings.task not in bundled_tasks() and result.patch:
        yield from _ways_to_apply(result, plan)
    elif plan.settings.task in bundled_tasks() and result.accepted:
        yield "To mend a repository of your own, from inside it", "evo run task=. models=anthropic"
    store = tracking_uri()
    if plan.settings.tracking == "mlflow" and Path(store.removeprefix("sqlite:///")).is_file():
        yield "To see each generation in MLflow", shlex.join(["mlflow", "ui", "--backend-store-uri", store])


def _ways_to_apply(result: Result, plan: Plan) -> Iterator[tuple[str, str]]:
    folder = shlex.quote(short(result.folder))
    if result.finalists[1:]:
        yield f"To pick among the {len(result.finalists)} finalists", f"evo review {folder}"
    if Repository(plan.task.repo).maybe("ls-tree", "HEAD"):
        yield "To put the patch on a branch", f"evo apply {folder}"
    else:
        yield "To apply the patch", apply_command(plan.task.repo, result.folder / "best.patch")

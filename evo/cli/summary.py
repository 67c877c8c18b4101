"""What is printed when a run ends: the patch, the verdict, the cost, and what to type next."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from evo.analysis.result import Result, count
from evo.analysis.sources import sources
from evo.branches.repository import Repository
from evo.cli.terminal import console, harmless, say, short, suggest
from evo.experiment.plan import RUNS, Plan
from evo.experiment.settings import Config
from evo.journal.records import CUT_SHORT
from evo.repo import apply_command, bundled_tasks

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
        print_patch(result.patch, "best.patch")
    console.print()
    say(result.verdict, "bold green" if result.accepted else "bold yellow")
    console.print(result.cost)
    if result.flaky:
        say(f"Set aside as flaky: {', '.join(result.flaky)}")
    if result.skipped:
        console.print(f"Not counted: {count(len(result.skipped), 'skipped test')}, listed in the report.")
    if cited := sources(result.folder):
        say("\n  ".join(["Sources:", *cited]))
    say(f"Report: {short(result.folder / 'report.md')}")
    console.print()
    for purpose, command in _next_commands(result, plan):
        suggest(purpose, command)


def print_patch(patch: str, file: str) -> None:
    """Print the start of a patch, all of which is in `file`."""
    lines = harmless(patch).rstrip("\n").split("\n")
    for line in lines[:MAX_LINES]:
        console.print(
            line, style=next((style for start, style in _STYLES.items() if line.startswith(start)), None)
        )
    if lines[MAX_LINES:]:
        say(f"... and {len(lines) - MAX_LINES} more lines, in {file}", "dim")


def more_budget(result: Result, config: Config) -> str | None:
    """The key that doubles the limit at which the run stopped, if it stopped at one."""
    limit = config["budget"].get(result.stop_reason)
    return None if limit is None else f"budget.{result.stop_reason}={2 * limit or 1}"


def another_run(config: Config, key: str) -> str:
    """The command for a new run on the same task, with `key`."""
    same = (f"{name}={config[name]}" for name in ("task", "goal", "test") if config[name])
    return shlex.join(["evo", "run", *same, key])


def _next_commands(result: Result, plan: Plan) -> Iterator[tuple[str, str]]:
    resume = shlex.join(["evo", "resume", short(result.folder)])
    if result.stop_reason in CUT_SHORT:
        yield "To go on, once the error below is put right" if result.error else "To go on", resume
        return
    if more := more_budget(result, plan.config):
        yield "To search further", f"{resume} {more}"
    if plan.ensemble.offline and not result.accepted:
        yield "To try a paid language model", another_run(plan.config, "models=anthropic")
    if plan.settings.task not in bundled_tasks() and result.patch:
        yield from _ways_to_apply(result, plan)
    elif plan.settings.task in bundled_tasks() and result.accepted:
        yield "To mend a repository of your own, from inside it", "evo run task=. models=anthropic"
    is_usual = result.folder.is_relative_to(Path.cwd() / RUNS)
    yield (
        "To look at it in a browser",
        "evo ui" if is_usual else shlex.join(["evo", "ui", short(result.folder)]),
    )


def _ways_to_apply(result: Result, plan: Plan) -> Iterator[tuple[str, str]]:
    folder = shlex.quote(short(result.folder))
    if result.finalists[1:]:
        yield f"To pick among the {len(result.finalists)} finalists", f"evo review {folder}"
    if Repository(plan.task.repo).maybe("ls-tree", "HEAD"):
        yield "To put the patch on a branch", f"evo apply {folder}"
    else:
        yield "To apply the patch", apply_command(plan.task.repo, result.folder / "best.patch")

"""`evo grade`."""

import textwrap
from argparse import Namespace

from evo.analysis.result import count
from evo.cli.terminal import console, say, short
from evo.experiment.grader import Regrade
from evo.experiment.regrade import regrade
from evo.journal.records import Ending

_NAMED = 3
"""So many failing tests are named for a run."""


def grade(arguments: Namespace) -> int:
    """Its exit status is 1 if some run could not be graded."""
    runs = regrade(arguments.path, task=arguments.task, sandbox=arguments.sandbox, show=_show)
    changed, left = sum(run.changed for run in runs), sum(bool(run.problem) for run in runs)
    same = len(runs) - changed - left
    console.print(f"{count(len(runs), 'run')}: {changed} changed, {same} unchanged, {left} not graded")
    return int(left > 0)


def _show(run: Regrade) -> None:
    if run.problem:
        _print("not graded", run, run.problem)
    elif run.before and run.after and run.changed:
        failing = run.after.best.failing or run.hidden_failing
        more = f" and {len(failing) - _NAMED} more" if failing[_NAMED:] else ""
        names = f"\nfailing: {', '.join(failing[:_NAMED])}{more}" if failing else ""
        _print("changed", run, f"was: {_verdict(run.before)}\nnow: {_verdict(run.after)}{names}")


def _print(label: str, run: Regrade, text: str) -> None:
    say(f"{label}  {short(run.folder)}\n{textwrap.indent(text.strip(), '    ')}")


def _verdict(ending: Ending) -> str:
    best = ending.best
    parts = [
        "solved" if ending.solved else "not solved",
        f"{best.tests_passed} of {best.tests_total} tests pass",
    ]
    if best.score is not None:
        parts.append(f"score {best.score:g}")
    if ending.hidden_passed is not None:
        parts.append(f"hidden tests {'pass' if ending.hidden_passed else 'fail'}")
    return ", ".join(parts)

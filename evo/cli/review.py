"""`evo review`."""

import os
import shlex
import subprocess
import sys
from argparse import Namespace
from itertools import count
from pathlib import Path

from evo.branches.runs import StoredRun
from evo.cli.summary import another_run, print_patch
from evo.cli.terminal import console, say, short, suggest
from evo.core.candidate import encode
from evo.core.errors import EvoError, InputError
from evo.experiment.files import write_whole

_QUESTION = "[Enter] next, [b]ack, a number, [e]ditor, [p]ick this one, [q]uit: "


def review(arguments: Namespace) -> int:
    """Without a terminal or `--pick`, it prints all the finalists."""
    run, number = StoredRun.find(arguments.run), arguments.pick
    if number is None and sys.stdin.isatty() and sys.stdout.isatty():
        number = _page(run)
    elif number is None:
        for each in range(1, len(run.finalists) + 1):
            _show(run, each)
        suggest("To pick one", shlex.join(["evo", "review", short(run.folder), "--pick", "N"]))
    if number is not None:
        run.pick(number)
        say(f"Finalist {number} is picked.", "bold green")
        suggest("To put it on a branch", shlex.join(["evo", "apply", short(run.folder)]))
    return 0


def edit(file: Path) -> None:
    """Open `file` in the user's editor, and wait for it."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    # As for git, the variable is a shell command. The file is an argument, and no part of it.
    if status := subprocess.call(["sh", "-c", f'{editor} "$1"', editor, file]):
        raise InputError(f"`{editor} {short(file)}` ended with status {status}. Name an editor in $VISUAL.")


def _page(run: StoredRun) -> int | None:
    """The finalist that the person picks, if any."""
    total, number = len(run.finalists), run.finalists.index(run.chosen) + 1
    _show(run, number)
    while True:
        try:
            answer = input(_QUESTION).strip().lower()
        except EOFError:
            return None
        moves = {"": number % total + 1, "b": (number - 2) % total + 1}
        moves |= {str(each): each for each in range(1, total + 1)}
        if answer in ("p", "q"):
            return number if answer == "p" else None
        if answer == "e":
            _open(run, number)
        elif answer in moves:
            _show(run, number := moves[answer])


def _show(run: StoredRun, number: int) -> None:
    finalist = run.finalists[number - 1]
    mark = " (the search's choice)" if number == 1 else " (picked)" if finalist == run.chosen else ""
    say(f"\nFinalist {number} of {len(run.finalists)}{mark}", "bold")
    say(f"Written by {', '.join(finalist.authors) or run.result.models}.")
    if finalist.confidence is not None:
        say(f"Reviewers' confidence: {finalist.confidence:.0%}")
    for line in run.ratings_of(finalist):
        say(f"  {line}")
    print_patch(run.diff_of(finalist), short(run.patch_of(finalist)))
    console.print()


def _open(run: StoredRun, number: int) -> None:
    """The editor gets a copy in the run's folder, so no change is lost, and none passes for tested."""
    original = encode(run.diff_of(run.finalists[number - 1]))
    copy = next(path for each in count(1) if not (path := run.folder / f"edited-{each}.patch").exists())
    write_whole(copy, original)
    try:
        edit(copy)
    except EvoError as error:
        say(str(error), "yellow")
    if not copy.exists() or copy.read_bytes() == original:
        copy.unlink(missing_ok=True)
        return
    say(
        f"Your version is kept in {short(copy)}. It is untested, so a pick still means the original.",
        "yellow",
    )
    suggest("To test it in a run of its own, add your models to", another_run(run.config, f"start={copy}"))

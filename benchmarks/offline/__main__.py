"""Run the offline engine on single-statement bugs, and grade its patches by tests that it did not see."""

import argparse
import ast
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import rich
from rich import box
from rich.table import Table

import evo
from benchmarks.offline.bugs import Bug, quixbugs, released
from evo.analysis.result import Result
from evo.edits.nodes import is_docstring


@dataclass(frozen=True)
class Outcome:
    """What came of one bug."""

    result: Result
    original: bool
    """The patched code is the right code, but for its layout."""
    patch: str = ""
    """That of a fix which is not the original: the few hidden tests may have let a wrong one through."""

    def __str__(self) -> str:
        verdicts = {"as the original": self.original, "mended": self.result.accepted}
        verdicts |= {"visible tests only": self.result.solved, "missed": True}
        verdict = next(words for words, holds in verdicts.items() if holds)
        changed = [f"    {line}" for line in self.patch.splitlines() if re.match(r"[-+](?![-+]{2} )", line)]
        return "\n".join([f"{verdict}; {self.result.cost}", *changed])


def attempt(bug: Bug, keys: Sequence[str]) -> Outcome:
    """One run of `models=offline` with 2 workers."""
    with TemporaryDirectory() as scratch:
        task = bug.make_task(Path(scratch, "task"))
        result = evo.run(
            "models=offline", "tracking=none", "workers=2", *keys, task=str(task), out=f"{scratch}/run"
        )
        if not result.accepted:
            return Outcome(result, original=False)
        subprocess.run(["git", "apply", result.folder / "best.patch"], cwd=task / "repo", check=True)
        original = _meaning((task / "repo" / bug.path).read_text()) == _meaning(bug.right)
        return Outcome(result, original, "" if original else result.patch)


def _meaning(code: str) -> list[str]:
    """QuixBugs ends each file with a bare string of notes, which differs between its two versions."""
    return [ast.dump(each) for each in ast.parse(code).body if not is_docstring(each)]


def table(groups: dict[str, list[Outcome]]) -> Table:
    """A row for each source of bugs. The medians are those of the mended ones."""
    columns = "source", "bugs", "mended", "as the original", "visible tests only", "candidates", "seconds"
    made = Table(*columns, box=box.MARKDOWN)
    for group, outcomes in groups.items():
        mended = [each.result.spent for each in outcomes if each.result.accepted]
        counts = [len(outcomes), len(mended), sum(each.original for each in outcomes)]
        counts.append(sum(each.result.solved for each in outcomes) - len(mended))
        spent = [each.candidates for each in mended], [each.seconds for each in mended]
        made.add_row(
            group, *map(str, counts), *(f"{median(values):.0f}" if values else "" for values in spent)
        )
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--released", choices=["held-out", "tuning", "none"], default="held-out")
    parser.add_argument("--quixbugs", type=Path, metavar="FOLDER", help="a checkout of QuixBugs")
    parser.add_argument("--seconds", type=float, default=30, help="for a bug in a released package")
    parser.add_argument("--quixbugs-seconds", type=float, default=10, help="for a QuixBugs program")
    parser.add_argument("--candidates", type=int, help="a budget in place of the seconds, for a busy machine")
    parser.add_argument("--only", default="", help="the bugs whose name or source holds this text")
    parser.add_argument("keys", nargs="*", help="more keys for each run, such as seed=1")
    options = parser.parse_args()

    bugs = [(bug, options.seconds) for bug in released(options.released)]
    bugs += (
        [(bug, options.quixbugs_seconds) for bug in quixbugs(options.quixbugs)] if options.quixbugs else []
    )
    groups: dict[str, list[Outcome]] = defaultdict(list)
    for bug, seconds in bugs:
        if options.only in f"{bug.group} {bug.name}":
            budget = [f"budget.candidates={options.candidates or 'null'}"]
            budget += [] if options.candidates else [f"budget.minutes={seconds / 60}"]
            groups[bug.group].append(outcome := attempt(bug, [*budget, *options.keys]))
            print(f"{bug.group} {bug.name}: {outcome}", flush=True)
    rich.print(table(groups))


if __name__ == "__main__":
    main()

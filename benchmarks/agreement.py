"""Checks on mutants of released packages that the fast path gives the verdict of a cold full run.

    python -m benchmarks.agreement --mutants 120

It compares the first evaluation, before the full run that a promising candidate gets. Exits with 1 on any
difference in a verdict.
"""

import argparse
import ast
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks.released import Fault, source, with_faults
from evo import edits
from evo.core.candidate import Candidate
from evo.core.evaluation import Descent, Evaluation
from tests.evaluation.judging import Judge, judging

# Each has one fault, so that some tests fail at the start, as in any search.
PACKAGES = {
    "semver==3.0.2": Fault("src/semver/version.py", "self._minor + 1)", "self._minor + 2)"),
    "cachetools==5.5.0": Fault("src/cachetools/keys.py", "return typedkey(*args", "return hashkey(*args"),
    "sqlparse==0.6.1": Fault("sqlparse/filters/tokens.py", "inner[:self.width]", "inner[:self.width + 1]"),
    "toolz==0.12.1": Fault("toolz/itertoolz.py", "islice(seq, 0, None, n)", "islice(seq, 1, None, n)"),
}
COLUMNS = ("mutants", "by the shortcut", "change a test", "other verdict", "random", "other message")
RETRIES = 10


def changes(node: ast.AST) -> Iterator[str]:
    """What may stand in place of `node`. Some add lines, so that the rest of the file moves."""
    text = ast.unparse(node)
    match node:
        case ast.Constant(value=bool() | int() as value):
            yield repr(not value if isinstance(value, bool) else value + 1)
        case ast.Constant(value=str(value)):
            yield repr(value + "x")
        case ast.Compare() | ast.BoolOp():
            yield f"(\nnot ({text})\n)"
        case ast.BinOp(left=left, right=right):
            yield f"({ast.unparse(left)})"
            yield f"({ast.unparse(right)})"
        case ast.Return() | ast.Raise() | ast.Assign() | ast.AugAssign() | ast.Expr(value=ast.Call()):
            yield "pass"
            yield f"{text}\n{' ' * node.col_offset}{text}"


def mutants(start: Candidate, paths: list[str], rng: Random) -> Iterator[Candidate]:
    """Changes anywhere in `paths`: in functions, and in the code that runs at import. A third have two."""
    sites = [
        (path, node, text)
        for path in paths
        for node in ast.walk(ast.parse(start[path]))
        for text in changes(node)
    ]
    while True:
        mutant = start
        for path, node, text in rng.sample(sites, rng.choice([1, 1, 2])):
            lines = start[path].encode().splitlines(keepends=True)
            head = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
            tail = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
            mutant = mutant.changed({path: head.decode() + text + tail.decode()})
        yield mutant


def verdict(evaluation: Evaluation) -> object:
    return evaluation.rejected, evaluation.failing, evaluation.tests_total, evaluation.fitness


def compare(judge: Judge, count: int, rng: Random) -> Counter[str]:
    def evaluate(candidate: Candidate, **how: Any) -> Evaluation:
        return judge.runner.run(judge.cascade.evaluate(candidate, **how))

    paths = [path for path in judge.cascade.editable.paths if path.endswith(".py")]
    paths = [
        path for path in sorted(paths) if not path.startswith(("doc", "examples", "bench", "versioneer"))
    ]
    start = evaluate(judge.start)
    counts: Counter[str] = Counter()
    for mutant in mutants(judge.start, paths, rng):
        fast = evaluate(mutant, descent=Descent(start, sys.maxsize))
        if fast.stage in ("syntax", "lint"):
            continue
        cold = evaluate(mutant, fresh=True)
        # A mutant can make a test random. Then cold runs differ among themselves.
        again = (verdict(evaluate(mutant, fresh=True)) for _ in range(RETRIES))
        differs = verdict(fast) != verdict(cold)
        by_chance = differs and any(each != verdict(cold) for each in again)
        reworded = not differs and fast.failures != cold.failures
        facts = (
            True,
            fast.provisional,
            cold.failing != start.failing,
            differs and not by_chance,
            by_chance,
            reworded,
        )
        counts.update(column for column, holds in zip(COLUMNS, facts, strict=True) if holds)
        if differs or reworded:
            report(mutant, fast, cold)
        if counts["mutants"] == count:
            break
    return counts


def report(mutant: Candidate, fast: Evaluation, cold: Evaluation) -> None:
    tests = sorted(fast.failing ^ cold.failing) or [
        test for test in cold.failures if fast.failures.get(test) != cold.failures[test]
    ]
    sys.stderr.write(edits.diff(Candidate(mutant.base), mutant))
    for name, each in (("fast", fast), ("cold", cold)):
        sys.stderr.write(
            f"{name}: {each.rejected} {[(test, each.failures.get(test)) for test in tests[:1]]}\n"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=120, help="for each package")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--packages", nargs="+", choices=PACKAGES, default=PACKAGES)
    options = parser.parse_args()
    table, wrong = Table("package", *COLUMNS, box=box.MARKDOWN), 0
    for release in options.packages:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            with_faults(source(release), [PACKAGES[release]], folder / "repo")
            (folder / "TASK.md").write_text("Make the failing tests pass.")
            with judging(folder, None) as judge:
                counts = compare(judge, options.mutants, Random(f"{options.seed}/{release}"))
        table.add_row(release, *(str(counts[column]) for column in COLUMNS))
        wrong += counts["other verdict"]
    Console(width=120).print(table)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())

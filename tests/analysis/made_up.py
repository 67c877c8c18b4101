"""Journals of runs that never took place, for statistics whose answers are known."""

import json
from contextlib import closing
from pathlib import Path

from evo.core.candidate import digest, encode
from evo.core.evaluation import Evaluation
from evo.core.model import Reply, Request, Usage
from evo.journal import Journal
from evo.journal.records import Best, Call, Ending, Finalist, Generation, Header, Proposed

BUDGET = {"candidates": 10, "usd": None, "tokens": None, "minutes": None}
CASCADE = {"cascade.lint._target_": "evo.evaluation.Lint", "cascade.tests._target_": "evo.evaluation.Tests"}


def identity(task, strategy, seed, keys=None):
    known = {"seed": seed, "strategy._target_": f"evo.strategies.{strategy}", "prompts.templates": "c0ffee"}
    return known | CASCADE | {"task.repo": digest(task), "task.description": "d"} | (keys or {})


def make_run(
    folder,
    task="a",
    strategy="evolve",
    seed=0,
    *,
    steps="fp",
    hidden=None,
    price=0.01,
    stop=None,
    score=None,
    models="small",
    keys=None,
    tags=(),
    budget=None,
):
    """Each letter of `steps` is a proposal: p passes, f fails tests, l fails lint, x is refused, r repeats.

    Each takes one call of 100 tokens at `price`. With `stop="killed"` the run has no ending.
    """
    folder = Path(folder)
    folder.mkdir(parents=True)
    solved, limits = "p" in steps, BUDGET | (budget or {})
    (folder / "config.yaml").write_text(json.dumps({"budget": limits}))
    header = Header(
        1, str(folder), task, strategy, models, seed, identity(task, strategy, seed, keys), {}, 2, tags
    )
    with closing(Journal(folder)) as journal:
        journal.append("run", "", header)
        journal.append("generation/0", "", Generation(0, 0, 0, 0.0, 0.5, 1, 2, score and 1.0, {}))
        # Replies come in any order: here, the last first.
        for index in reversed(range(len(steps))):
            call = Call(models, Request((), 0), Reply("", Usage(60, 40, price)))
            journal.append(f"propose/{index}", "", call)
        for index, step in enumerate(steps):
            _propose(journal, index, step, models, price)
        best = Best("best", 1.0 if solved else 0.5, 1 + solved, 2, score, ())
        spent = len(steps), 100 * len(steps), price and price * len(steps)
        journal.append("generation/1", "", Generation(1, *spent, best.fitness, 1 + solved, 2, score, {}))
        if stop != "killed":
            (folder / "best.patch").write_bytes(encode(f"patch of {task}\n" * solved))
            reason = stop or ("solved" if solved else "candidates")
            error = "The provider is down." if stop == "error" else None
            finalists = (Finalist("best", (), 0, None),) * solved
            ending = Ending(reason, solved, hidden, best, "none", (), (), error, limits, finalists)
            journal.append("end", "", ending)
    return folder


def _propose(journal, index, step, model, price):
    candidate, reason = f"candidate-{index}", {"l": "Unused import.", "x": "No edit."}.get(step)
    outcome = {"x": "refused", "r": "repeat"}.get(step, "judged")
    if outcome == "judged":
        seconds = {"lint": 0.25} | ({} if reason else {"tests": 2.0})
        journal.append("screen", digest(candidate), Evaluation(list(seconds)[-1], reason, seconds=seconds))
    fitness = {"p": 1.0, "f": 0.5}.get(step)
    made = outcome, reason, candidate, "", fitness, None, step == "p", 100, price
    journal.append(f"propose/{index}", "", Proposed(index, 1, "edit", (), "fast", model, *made))


def make_study(root, outcomes, strategy="evolve", **options):
    """`outcomes` has a string for each task, with a 1 for each seed that solves it and a 0 for each other."""
    for task, seeds in outcomes.items():
        for seed, solved in enumerate(seeds):
            folder = Path(root, f"{digest([task, strategy, options])}-{seed}")
            make_run(folder, task, strategy, seed, steps="fp" if solved == "1" else "ffff", **options)
    return Path(root)

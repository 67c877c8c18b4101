"""What a reader must know before believing a study's numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from evo.analysis.labels import UNKNOWN, shown
from evo.analysis.result import count
from evo.analysis.statistics.pairs import FEWEST_TASKS
from evo.analysis.study import STATUSES, Study

_MOST_NAMES = 5
OFFLINE = "offline", "The offline engine is not an LLM: its results say nothing about language models."
_CONTENT = ["task.repo", "task.description"]


@dataclass(frozen=True)
class Caution:
    """One thing that qualifies the numbers. `kind` is for programs, and `text` for people."""

    kind: str
    text: str


def cautions(runs: pd.DataFrame) -> list[Caution]:
    """All that qualifies the statistics of `runs`, which are rows of `Study.runs`; the gravest first."""
    known = runs[runs["task"] != UNKNOWN]
    found = [*_incomplete(runs), *_unfair(known), *_mixed(known), *_easy(known), *_costs(known), *_few(known)]
    return [Caution(*each) for each in found]


def of_plans(study: Study) -> list[Caution]:
    """That runs which were asked for no patch are in no solve rate."""
    if study.only_plans:
        return [Caution("plans", "Only plans were asked for, so there is no solve rate.")]
    if study.plans is None:
        return []
    text = f"Left out: {count(len(study.plans.runs), 'run')} that made only a plan. `evo stats` has the cost."
    return [Caution("plans", text)]


def _incomplete(runs: pd.DataFrame) -> Iterator[tuple[str, str]]:
    counts = runs["status"].value_counts()
    if parts := [f"{counts[status]:,} {status}" for status in STATUSES[1:] if status in counts]:
        yield "incomplete", f"Of {count(len(runs), 'run')}: {', '.join(parts)}. They count as unsolved."


def _unfair(runs: pd.DataFrame) -> Iterator[tuple[str, str]]:
    limits = runs.filter(regex=r"^budget\.")
    unequal = [
        f"{name} is {some(sorted(values.dropna()) + [None] * values.hasnans, 'or')}"
        for name in limits.columns
        if len(values := limits[name].drop_duplicates()) > 1
    ]
    if unequal:
        yield "unequal_budgets", f"Unequal budgets: {'; '.join(unequal)}. Compare settings at equal cost."
    settings, counts = runs.groupby("task")["label"].nunique(), runs.groupby(["task", "label"]).size()
    if len(lacking := settings.index[settings < runs["label"].nunique()]):
        cause = f"Unequal task sets: not every setting has {some(lacking)}."
        yield "unequal_tasks", f"{cause} Only the paired comparisons, on shared tasks, are like for like."
    if (fewest := min(counts, default=0)) < (most := max(counts, default=0)):
        yield (
            "unequal_runs",
            f"A setting has {fewest} to {most} runs on a task. Tasks weigh the same.",
        )


def _mixed(runs: pd.DataFrame) -> Iterator[tuple[str, str]]:
    contents = runs.reindex(columns=["task", *_CONTENT]).groupby("task").nunique()
    if len(changed := contents.index[(contents > 1).any(axis=1)]):
        yield "changed_tasks", f"One task name stands for different code, tests or words: {some(changed)}."
    if len(again := runs[runs.duplicated(["label", "task", "seed"])]):
        cause = (
            f"{count(len(again), 'run')} with the setting, task and seed of another: {some(again['run'])}."
        )
        yield "duplicates", f"{cause} All count, though they are not independent."
    if runs["search"].nunique() > 1:
        yield "versions", "The runs were made by versions of evo that search differently."


def _easy(runs: pd.DataFrame) -> Iterator[tuple[str, str]]:
    if runs["models"].str.contains("not an LLM").any():
        yield OFFLINE
    if injected := _tagged(runs, "injected"):
        cause = f"{count(len(injected), 'task')} with injected faults: {some(injected)}."
        yield "injected", f"{cause} Those are easier than real ones, above all for the offline engine."
    if len(wishes := runs["task"][runs["written_tests"] > 0].unique()):
        cause = f"{count(len(wishes), 'task')} with no failing test at the start: {some(wishes)}."
        yield "written_tests", f"{cause} There a visible pass rests on tests that a model wrote."
    if len(scored := runs["task"][runs["scored"]].unique()):
        cause = f"{count(len(scored), 'task')} with a score: {some(scored)}."
        yield (
            "scored",
            f"{cause} Such a task counts as solved whenever its tests pass: see its scores.",
        )


def _tagged(runs: pd.DataFrame, tag: str) -> list[str]:
    return list(runs["task"][[tag in tags for tags in runs["tags"]]].unique())


def _costs(runs: pd.DataFrame) -> Iterator[tuple[str, str]]:
    if len(unpriced := runs["models"][runs["usd"].isna()].unique()):
        cause = f"Dollars are unknown, for want of a price or of usage: {some(unpriced)}."
        if runs["tokens"].isna().any() and runs["models"].nunique() > 1:
            cause += " Candidates are a rough measure: one may be a single call, or an agent's whole turn."
        yield "unknown_cost", cause
    if lost := int((runs["unconfirmed_tokens"] > 0).sum()):
        cause = f"Calls of {count(lost, 'run')} have no reported usage, and are in no cost."
        yield "unconfirmed", f"{cause} They took at most {runs['unconfirmed_tokens'].sum():,.0f} tokens."


def _few(runs: pd.DataFrame) -> Iterator[tuple[str, str]]:
    tasks = runs["task"].nunique()
    if tasks == 1 < len(runs):
        yield "one_task", "There is one task, so intervals and tests are over seeds, and hold for it alone."
    elif 1 < tasks < FEWEST_TASKS and runs["label"].nunique() > 1:
        yield "few_tasks", f"With {tasks} tasks no difference can be significant: that takes {FEWEST_TASKS}."


def some(values: Iterable[object], conjunction: str = "and") -> str:
    """The first few of `values`, in words."""
    names = list(map(shown, values))
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

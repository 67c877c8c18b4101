"""A run's report.md, with its plots."""

import re

import pandas as pd
from matplotlib.figure import Figure

from evo.analysis import plots
from evo.analysis.result import Result
from evo.analysis.study import Study, load
from evo.core.candidate import printable
from evo.core.markdown import fenced

PLOTS = {"fitness": plots.fitness, "cost": plots.cost, "archive": plots.archive}


def write_report(result: Result) -> None:
    """Write report.md and its PNG files into the run's folder."""
    study = load(result.folder)
    sections = [
        f"# {_text(result.task)}",
        f"**{result.verdict}**",
        f"{_text(result.strategy)} with {_text(result.models)}, seed {result.seed}, "
        f"sandbox: {result.sandbox}.",
        result.cost.replace("$", r"\$"),
    ]
    tests = {"Still failing": result.best.failing, "Flaky": result.flaky, "Skipped": result.skipped}
    for title, lines in tests.items():
        sections += [f"## {title}", fenced("\n".join(lines))] if lines else []
    sections += ["## Error", fenced(result.error)] if result.error else []
    sections += [
        "## Patch",
        fenced(printable(result.patch), "diff") if result.patch else "Nothing beat the start.",
    ]
    for name, plot in PLOTS.items():
        if not (study.elites if name == "archive" else study.generations).empty:
            figure = Figure(figsize=(7, 4), layout="constrained")
            plot(study, ax=figure.subplots())
            figure.savefig(result.folder / f"{name}.png", dpi=120)
            sections += [f"## {name.capitalize()}", f"![{name}]({name}.png)"]
    if not study.candidates.empty:
        sections += ["## Proposals", _proposals(study)]
    (result.folder / "report.md").write_text(printable("\n\n".join(sections)) + "\n", encoding="utf-8")


def _proposals(study: Study) -> str:
    """What came of each operator's and tier's proposals."""
    candidates = study.candidates.fillna({"tier": "no model"})
    counts = pd.crosstab([candidates["operator"], candidates["tier"]], candidates["outcome"])
    counts = counts.reindex(columns=["judged", "repeat", "refused"], fill_value=0)
    counts["gained"] = candidates.groupby(["operator", "tier"])["gained"].sum()
    table = counts.reset_index()
    rows = [list(table.columns), ["---"] * len(table.columns), *table.to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def _text(name: str) -> str:
    return re.sub(r"[\\`*\[\]<>|$&]", r"\\\g<0>", " ".join(name.split()))

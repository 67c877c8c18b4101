"""The winner's lineage."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from evo import journal
from evo.analysis.plots import canvas, style
from evo.analysis.study import Study
from evo.journal.records import Ending

_OPERATORS = ("edit", "repair", "crossover", "minimise", "start")
"""Each has the look of its place here in every plot. A strategy's own come after them."""
_MOST_VECTOR_DOTS = 500


@dataclass(frozen=True)
class _Ancestor:
    operator: str
    parents: tuple[str, ...]
    at: float
    """How many proposals had been made."""
    value: float


def lineage(study: Study, *, ax: Axes | None = None) -> Axes:
    """The candidates from which a run's winner descends, by operator, among the run's other proposals.

    Of several runs it shows the first of the best; choose another with `study.only`. A candidate with no
    fitness (or score) of its own is hollow, and level with its parent.
    """
    runs = study.runs[study.runs["candidates"] > 0]
    style.require(study, len(runs), "made a proposal")
    merits = ["accepted", "fitness", *(["score"] if runs["task"].nunique() == 1 else [])]
    study = study.only(run=runs.sort_values(merits, ascending=False, kind="stable")["run"].iloc[0])
    y = "score" if study.generations["score"].notna().any() else "fitness"
    judged = _judged(study, y)
    family = _family(study, judged, y)

    ax = canvas.axes(ax)
    key = _tree(ax, family)
    others = judged.drop(list(family), errors="ignore").dropna(subset="value")
    if len(others):
        # One that breaks every test would squeeze the lineage into a sliver, so they do not set the scale.
        ax.set_ylim(ax.get_ylim())
        (dots,) = ax.plot(others["at"], others["value"], "o", ms=2, mew=0, color="0.65", zorder=1)
        dots.set_rasterized(len(others) > _MOST_VECTOR_DOTS)
        key.append((dots, "others"))
    style.ticks_for(ax.xaxis, "candidates")
    style.ticks_for(ax.yaxis, y)
    return canvas.letter(ax, style.title(study), "Proposal", style.name_of(y), key)


def _judged(study: Study, y: str) -> pd.DataFrame:
    """The run's candidates by id. An elite has had a full run, so its value overrides the proposal's."""
    judged = study.candidates.dropna(subset="candidate").drop_duplicates("candidate").set_index("candidate")
    in_full = study.elites.groupby("candidate")[y].last().reindex(judged.index)
    return judged.assign(
        at=judged["index"] + 1, value=in_full.fillna(judged[y].where(judged["reason"].isna()))
    )


def _family(study: Study, judged: pd.DataFrame, y: str) -> dict[str, _Ancestor]:
    """The winner and its ancestors by id, parents before their children."""
    start = _Ancestor("start", (), 0, study.generations[y].iloc[0])
    columns = judged[["operator", "parents", "at", "value"]]
    known = {id_: _Ancestor(*row) for id_, *row in columns.itertuples()}
    winner = _leader(judged, start.value)
    run = study.runs.iloc[0]
    if run["status"] == "finished":
        leader, unminimised = winner, study.digest(run["run"]).winner
        winner = list(journal.read(study.folder(run["run"]), Ending))[-1].parse(Ending).best.id
        if winner not in known and not any(winner in each.parents for each in known.values()):
            # Unless it was minimised, all that is known is that the strategy made it after its last proposal.
            operator, parent = ("handed in", leader) if unminimised == winner else ("minimise", unminimised)
            known[winner] = _Ancestor(operator, (str(parent),), run["candidates"] * 1.05, run[y])
    family: dict[str, _Ancestor] = {}
    waiting = [winner]
    while waiting:
        if (id_ := waiting.pop()) not in family:
            family[id_] = known.get(id_, start)
            waiting += family[id_].parents
    return dict(sorted(family.items(), key=lambda item: item[1].at))


def _leader(judged: pd.DataFrame, start: float) -> str:
    """The first candidate to reach the best value, which stands in for the winner of an unfinished run."""
    ahead = judged["value"][judged["value"] > np.nan_to_num(start, nan=-np.inf)]
    return str(ahead.idxmax()) if len(ahead) else "start"


def _tree(ax: Axes, family: dict[str, _Ancestor]) -> list[tuple[Line2D, str]]:
    """Draw the family, and return the entries of its legend."""
    floor = min((each.value for each in family.values() if pd.notna(each.value)), default=0)
    places: dict[str, tuple[float, float]] = {}
    for id_, each in family.items():
        inherited = places[each.parents[0]][1] if each.parents else floor
        places[id_] = each.at, each.value if pd.notna(each.value) else inherited
    descents = [(places[one], places[id_]) for id_, each in family.items() for one in each.parents[:1]]
    merges = [(places[one], places[id_]) for id_, each in family.items() for one in each.parents[1:]]
    ax.add_collection(LineCollection(descents, colors="0.3", linewidths=0.8))
    ax.add_collection(LineCollection(merges, colors="0.3", linewidths=0.8, linestyles=":"))
    operators = list(dict.fromkeys(each.operator for each in family.values()))
    numbers = list(dict.fromkeys([*_OPERATORS, *operators]))
    groups = defaultdict(list)
    for id_, each in family.items():
        groups[each.operator, bool(pd.isna(each.value))].append(places[id_])
    for (operator, hollow), points in groups.items():
        ax.plot(*np.transpose(points), label=operator, **style.dot(numbers.index(operator), hollow=hollow))
    (ring,) = ax.plot(*list(places.values())[-1], "ko", ms=10, fillstyle="none", mew=0.7, label="winner")
    ax.margins(0.07)
    key = [(Line2D([], [], **style.dot(numbers.index(operator))), operator) for operator in operators]
    key += [(Line2D([], [], color="0.3", linewidth=0.8, linestyle=":"), "merged in")] if merges else []
    return [*key, (ring, "winner")]

"""Statistics over the runs of a study, as frames. docs/reports.md states the methods."""

from evo.analysis.digest import COSTS
from evo.analysis.statistics.accounts import by_model, by_operator, by_stage, scores
from evo.analysis.statistics.intervals import Interval, band
from evo.analysis.statistics.pairs import comparisons
from evo.analysis.statistics.progress import best_curve
from evo.analysis.statistics.settings import cost_unit, groups, pass_at_k, solve_curve

__all__ = [
    "COSTS",
    "Interval",
    "band",
    "best_curve",
    "by_model",
    "by_operator",
    "by_stage",
    "comparisons",
    "cost_unit",
    "groups",
    "pass_at_k",
    "scores",
    "solve_curve",
]

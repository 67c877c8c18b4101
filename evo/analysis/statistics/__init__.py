"""Statistics over the runs of a study. docs/reports.md states the methods."""

from evo.analysis.digest import COSTS
from evo.analysis.statistics.intervals import Interval, band
from evo.analysis.statistics.settings import cost_unit, groups, pass_at_k, solve_curve

__all__ = ["COSTS", "Interval", "band", "cost_unit", "groups", "pass_at_k", "solve_curve"]

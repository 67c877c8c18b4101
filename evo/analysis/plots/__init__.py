"""Plots of a study. Each takes a matplotlib `ax`, or makes one, and returns it.

A plot with nothing to draw raises `InputError`.
"""

from evo.analysis.plots.ancestry import lineage
from evo.analysis.plots.canvas import blank, save
from evo.analysis.plots.cells import archive
from evo.analysis.plots.curves import cost, fitness
from evo.analysis.plots.proposals import funnel, shares
from evo.analysis.plots.solving import frontier, solve_rate

__all__ = [
    "archive",
    "blank",
    "cost",
    "fitness",
    "frontier",
    "funnel",
    "lineage",
    "save",
    "shares",
    "solve_rate",
]

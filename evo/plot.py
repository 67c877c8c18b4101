"""Plots of a study: ``evo.plot.fitness(evo.load("runs/"), x="usd")``. See docs/plots.md."""

from evo.analysis.plots import archive, cost, fitness, frontier, funnel, lineage, save, shares, solve_rate

__all__ = ["archive", "cost", "fitness", "frontier", "funnel", "lineage", "save", "shares", "solve_rate"]

"""Plots of a study: ``evo.plot.fitness(evo.load("runs/"), x="usd")``."""

from evo.analysis.plots import archive, cost, fitness

__all__ = ["archive", "cost", "fitness"]

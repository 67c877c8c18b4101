"""The moves that strategies are made of."""

from evo.operators.crossover import Crossover
from evo.operators.edit import Editor, Repairer
from evo.operators.minimise import minimise
from evo.operators.review import NoReview, Panel, Static, finalists

__all__ = ["Crossover", "Editor", "NoReview", "Panel", "Repairer", "Static", "finalists", "minimise"]

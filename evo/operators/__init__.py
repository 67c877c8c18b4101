"""The moves that strategies are made of."""

from evo.operators.conclude import conclude
from evo.operators.crossover import Crossover
from evo.operators.edit import Editor, Repairer, plain_fix
from evo.operators.minimise import minimise
from evo.operators.plan import adopt, make_plan
from evo.operators.reproduce import reproduce
from evo.operators.review import NoReview, Panel, Static

__all__ = [
    "Crossover",
    "Editor",
    "NoReview",
    "Panel",
    "Repairer",
    "Static",
    "adopt",
    "conclude",
    "make_plan",
    "minimise",
    "plain_fix",
    "reproduce",
]

"""The moves that strategies are made of."""

from evo.operators.conclude import conclude
from evo.operators.crossover import Crossover
from evo.operators.debate import debate, verdict
from evo.operators.edit import Editor, Repairer, plain_fix
from evo.operators.implement import Assignment, implement
from evo.operators.merge import merge, rebased
from evo.operators.minimise import minimise
from evo.operators.plan import adopt, make_plan, opening_brief
from evo.operators.poll import poll
from evo.operators.reproduce import reproduce
from evo.operators.review import NoReview, Panel, Static
from evo.operators.transcript import Member, Transcript

__all__ = [
    "Assignment",
    "Crossover",
    "Editor",
    "Member",
    "NoReview",
    "Panel",
    "Repairer",
    "Static",
    "Transcript",
    "adopt",
    "conclude",
    "debate",
    "implement",
    "make_plan",
    "merge",
    "minimise",
    "opening_brief",
    "plain_fix",
    "poll",
    "rebased",
    "reproduce",
    "verdict",
]

"""What every strategy stands on: the budget, the window, and journaled steps."""

from evo.runtime.budget import Budget, BudgetReachedError
from evo.runtime.calls import Calls, Retry
from evo.runtime.pacing import Pace
from evo.runtime.proposal import Draft, ExhaustedError, Proposal
from evo.runtime.protocols import Agent, Judge, Person, Planner, Review, Role, Speaker, Strategy
from evo.runtime.run import Run
from evo.runtime.step import Step
from evo.runtime.steps import Steps

__all__ = [
    "Agent",
    "Budget",
    "BudgetReachedError",
    "Calls",
    "Draft",
    "ExhaustedError",
    "Judge",
    "Pace",
    "Person",
    "Planner",
    "Proposal",
    "Retry",
    "Review",
    "Role",
    "Run",
    "Speaker",
    "Step",
    "Steps",
    "Strategy",
]

"""The parts of the `team` strategy. The names here are what a workflow of your own is written with."""

from evo.journal.team import DONE, DROPPED
from evo.strategies.teamwork.job import Job, Ticket
from evo.strategies.teamwork.standard import InApproval, InProgress, InReview, Merging, Standard
from evo.strategies.teamwork.workflow import Move, Stage, Workflow

__all__ = [
    "DONE",
    "DROPPED",
    "InApproval",
    "InProgress",
    "InReview",
    "Job",
    "Merging",
    "Move",
    "Stage",
    "Standard",
    "Ticket",
    "Workflow",
]

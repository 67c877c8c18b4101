"""Sweeps: many runs from one command, side by side, under one cap."""

from evo.sweeps.jobs import Outcome, Planned
from evo.sweeps.sweep import Sweep, View

__all__ = ["Outcome", "Planned", "Sweep", "View"]

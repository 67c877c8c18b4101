"""MLflow, as a view of journals and sweeps."""

from evo.tracking.runs import Tracker
from evo.tracking.store import tracking_uri
from evo.tracking.sweeps import Parent, SweepTracker

__all__ = ["Parent", "SweepTracker", "Tracker", "tracking_uri"]

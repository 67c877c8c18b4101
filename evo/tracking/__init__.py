"""MLflow and OpenTelemetry, as views of journals and sweeps."""

from evo.tracking.runs import Tracker
from evo.tracking.store import tracking_uri
from evo.tracking.sweeps import Parent, SweepTracker
from evo.tracking.traces import traced

__all__ = ["Parent", "SweepTracker", "Tracker", "traced", "tracking_uri"]

"""Who writes an edit."""

from evo.agents.model import ModelAgent
from evo.agents.offline import OfflineAgent

__all__ = ["ModelAgent", "OfflineAgent"]

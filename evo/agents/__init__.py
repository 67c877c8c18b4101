"""Who writes an edit."""

from evo.agents.model import ModelAgent
from evo.agents.offline import OfflineAgent
from evo.agents.scripted import ScriptedAgent

__all__ = ["ModelAgent", "OfflineAgent", "ScriptedAgent"]

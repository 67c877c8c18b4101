"""`evo acp`: evo as the agent of an editor, by the Agent Client Protocol."""

from evo.serve.acp.agent import command

__all__ = ["command"]

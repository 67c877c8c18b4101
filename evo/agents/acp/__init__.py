"""Agents that speak the Agent Client Protocol."""

from evo.agents.acp.agent import AcpAgent

__all__ = ["AcpAgent"]

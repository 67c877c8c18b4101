"""Agents and tools behind MCP servers."""

from evo.agents.mcp.agent import McpAgent

__all__ = ["McpAgent"]

"""Agents and tools behind MCP servers."""

"""The kind `cli`: an agent that is a command."""

from evo.agents.cli.agent import CliAgent

__all__ = ["CliAgent"]

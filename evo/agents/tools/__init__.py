"""The kind `tools`: evo's own loop over a model that reads, edits and tests. See docs/agents-tools.md."""

from evo.agents.tools.agent import ToolsAgent
from evo.agents.tools.kit import ToolUse
from evo.agents.tools.servers import Server

__all__ = ["Server", "ToolUse", "ToolsAgent"]

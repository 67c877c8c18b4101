"""All that the page, MCP, ACP and gRPC can do with runs. The faces hold no logic of their own."""

from evo.serve.service.catalogue import NotFoundError
from evo.serve.service.requests import Limits, Reply, RunRequest
from evo.serve.service.runs import RunInfo, RunRow
from evo.serve.service.service import Service
from evo.serve.service.updates import Update

__all__ = ["Limits", "NotFoundError", "Reply", "RunInfo", "RunRequest", "RunRow", "Service", "Update"]

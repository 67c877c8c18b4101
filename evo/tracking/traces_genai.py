"""What a model's call and an agent's turn are called under OpenTelemetry's GenAI conventions."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from evo.agents.program import Program
from evo.core.candidate import printable
from evo.core.model import Message, ToolCall
from evo.journal.records import Call
from evo.models import ApiModel, LocalModel

Attributes = dict[str, Any]

OPERATION = "gen_ai.operation.name"
PROVIDER = "gen_ai.provider.name"
_PROVIDERS = {
    "azure": "azure.ai.openai",
    "azure_ai": "azure.ai.inference",
    "bedrock": "aws.bedrock",
    "gemini": "gcp.gemini",
    "mistral": "mistral_ai",
    "vertex_ai": "gcp.vertex_ai",
    "watsonx": "ibm.watsonx.ai",
    "xai": "x_ai",
}
"""Those that the conventions and litellm name differently."""


class Conventions:
    """Describes the calls to a run's `models`; with `content`, their prompts and replies too."""

    def __init__(self, models: Iterable[object], *, content: bool) -> None:
        self._models = {getattr(each, "name", None): each for each in models}
        self._content = content

    def of(self, call: Call) -> Attributes:
        """The attributes of its span."""
        found, reply, usage = self.of_model(call.model), call.reply, call.reply.usage
        found["evo.usable"] = reply.problem is None
        if reply.confirmed:  # Otherwise the usage is only the worst case.
            found["evo.usd"] = usage.usd
        if reply.confirmed and usage.tokens:
            found["gen_ai.usage.input_tokens"] = usage.input_tokens
            found["gen_ai.usage.output_tokens"] = usage.output_tokens
        if self._content:
            found["gen_ai.input.messages"] = [_message(each) for each in call.request.messages]
            found["gen_ai.output.messages"] = [_message(Message("assistant", reply.text, reply.calls))]
        return found

    def of_model(self, name: str) -> Attributes:
        """Those that are known before the reply."""
        model = self._models.get(name)
        if isinstance(model, Program):
            return {OPERATION: "invoke_agent", "gen_ai.agent.name": name}
        found: Attributes = {OPERATION: "chat", "gen_ai.request.model": name}
        if not isinstance(model, ApiModel):
            return found | {PROVIDER: "llama.cpp" if isinstance(model, LocalModel) else "unknown"}
        if model.api_base:
            url = urlsplit(model.api_base)
            port = url.port or (443 if url.scheme == "https" else 80)
            found |= {"server.address": url.hostname, "server.port": port}
        return found | {PROVIDER: _PROVIDERS.get(model.provider, model.provider)}


def _message(message: Message) -> dict[str, object]:
    parts: list[dict[str, object]]
    text = printable(message.content)
    if message.role == "tool":
        parts = [{"type": "tool_call_response", "id": each.id, "response": text} for each in message.calls]
    else:
        parts = [{"type": "text", "content": text}] if text else []
        parts += map(_tool_call, message.calls)
    return {"role": message.role, "parts": parts}


def _tool_call(call: ToolCall) -> dict[str, object]:
    return {"type": "tool_call", **{key: printable(value) for key, value in vars(call).items()}}

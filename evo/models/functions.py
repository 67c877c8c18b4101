"""Native function calls, in OpenAI's terms. litellm turns those into each provider's own."""

import json
from collections.abc import Sequence
from typing import Any

from evo.core.model import Message, Tool, ToolCall

_Json = dict[str, Any]

_REASONING = {"thinking_blocks", "reasoning_content", "reasoning_items", "provider_specific_fields"}
_OF_A_CALL = {"provider_specific_fields", "extra_content"}
"""Where Gemini's thought signature is: on its own route, and on its OpenAI-compatible one."""


def declared(tools: Sequence[Tool]) -> list[_Json]:
    """The request's `tools`. They are copies, because litellm rewrites a schema in place."""
    return [{"type": "function", "function": json.loads(json.dumps(vars(tool)))} for tool in tools]


def calls(message: Any) -> tuple[ToolCall, ...]:
    """The calls in litellm's `message`."""
    return tuple(
        ToolCall(each.id, each.function.name or "", each.function.arguments or "{}")
        for each in message.tool_calls
    )


def echo(message: Any) -> str:
    """What `fields` needs of litellm's `message`, apart from its text and its calls."""
    whole = message.model_dump(exclude_none=True)
    return json.dumps([_only(_REASONING, whole), *(_only(_OF_A_CALL, each) for each in whole["tool_calls"])])


def fields(message: Message) -> _Json:
    """What its calls add to the role and the text of `message`."""
    if not message.calls:
        return {}
    if message.role == "tool":
        return {"tool_call_id": message.calls[0].id}
    reasoning, *extras = json.loads(message.echo) if message.echo else [{}] * (1 + len(message.calls))
    made = [
        {"id": call.id, "type": "function", "function": _function(call), **extra}
        for call, extra in zip(message.calls, extras, strict=True)
    ]
    return {**reasoning, "tool_calls": made}


def _only(names: set[str], found: _Json) -> _Json:
    return {name: value for name, value in found.items() if name in names and value}


def _function(call: ToolCall) -> _Json:
    """Servers refuse a whole conversation for one call in it whose arguments are no JSON object."""
    try:
        arguments = json.loads(call.arguments)
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        arguments = None
    return {"name": call.name, "arguments": call.arguments if isinstance(arguments, dict) else "{}"}

"""Tool calls as tags in plain text, for models that have no function calls. Code needs no escaping there.

<call tool="read">
<path>shop/cart.py</path>
</call>
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evo.core.model import Message, Tool, ToolCall

FORM = 'Begin your reply with <call tool="read"> or <call tool="edit">, as in the examples.'
_MARK = re.compile(
    r"""(?P<thought><think(?:ing)?>) | (?P<result>^<result\b)
      | <(?:tool_)?call (?:\s++(?:(?:tool|name)\s*+=\s*+)?["']?(?P<name>[\w.-]++)["']?)? \s*+/?>""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_THOUGHT_END = re.compile(r"</think(?:ing)?>|\Z", re.IGNORECASE)
_ARGUMENT = re.compile(
    r"\s*+<(?!(?:tool_)?call\b|result\b)([\w.-]++)>(?:\r?\n)?(.*?)(?:\r?\n)?</\1>", re.I | re.S
)
_JSON_START = re.compile(r"\s*+(?:```\w*+\s*+)?(?=\{)")
_CLOSER = re.compile(r"\s*+(?:```\s*+)?</(?:tool_)?call>", re.IGNORECASE)
_UNSAID = ("title", "default", "minLength")
_PLAIN = ({"type": "string"}, {"type": "integer"})


def described(tool: Tool) -> str:
    """The tool in one line. An argument that may be left out has a question mark."""
    required = tool.parameters.get("required") or ()
    arguments = (
        name + ("" if name in required else "?") + ("" if schema in _PLAIN else f": {json.dumps(schema)}")
        for name, schema in _arguments(tool).items()
    )
    return f"{tool.name}({', '.join(arguments)}): {tool.description}"


def read(text: str, tools: Sequence[Tool]) -> tuple[str, tuple[ToolCall, ...]]:
    """The reply up to the end of its last call, and its calls. It is over where it makes up a result."""
    known = {tool.name.lower(): tool for tool in tools}
    calls: list[ToolCall] = []
    position = end = 0
    while (mark := _MARK.search(text, position)) and not (mark["result"] and calls):
        position = mark.end()
        if mark["thought"]:
            position = next(_THOUGHT_END.finditer(text, position)).end()
        elif not mark["result"]:
            name, arguments, position = _call(text, position, mark["name"] or "", known)
            calls.append(ToolCall(str(len(calls)), name, json.dumps(arguments, ensure_ascii=False)))
            position = end = closer.end() if (closer := _CLOSER.match(text, position)) else position
    return text[:end], tuple(calls)


def add_result(messages: list[Message], call: ToolCall, result: str) -> None:
    """The results of one reply share a message, since many chat templates insist that the roles alternate."""
    block = f'<result tool="{call.name}">\n{result}\n</result>'
    if messages[-1].role == "user":
        messages[-1] = replace(messages[-1], content=f"{messages[-1].content}\n{block}")
    else:
        messages.append(Message("user", block))


def _call(text: str, position: int, name: str, known: Mapping[str, Tool]) -> tuple[str, object, int]:
    """Many models are trained to write JSON there, with the name inside it."""
    arguments: Any = {}
    if start := _JSON_START.match(text, position):
        try:
            arguments, position = json.JSONDecoder(strict=False).raw_decode(text, start.end())
        except (ValueError, RecursionError):
            return name, None, len(text)
        if not name:
            name, arguments = str(arguments.get("name", "")), arguments.get("arguments", {})
    tool = known.get(name.lower())
    schemas = _arguments(tool) if tool else {}
    while not start and (argument := _ARGUMENT.match(text, position)):
        key = argument[1] if argument[1] in schemas else argument[1].lower()
        arguments[key], position = _value(argument[2], schemas.get(key, {})), argument.end()
    return tool.name if tool else name, arguments, position


def _arguments(tool: Tool) -> dict[str, dict[str, Any]]:
    """The schema of each, without what says nothing to a model."""
    return {
        name: {key: value for key, value in schema.items() if key not in _UNSAID}
        if isinstance(schema, dict)
        else {}
        for name, schema in (tool.parameters.get("properties") or {}).items()
    }


def _value(text: str, schema: Mapping[str, Any]) -> object:
    kinds = [each.get("type") for each in (schema, *schema.get("anyOf", ())) if isinstance(each, dict)]
    if "string" not in str(kinds):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text

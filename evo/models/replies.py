"""What is true of every model's exchanges: how large they can be, and when a reply is of no use."""

import json
from typing import Any

from evo.core.candidate import printable
from evo.core.model import Message, Reply, Request, Usage
from evo.edits import MAX_REPLY
from evo.models import functions

_MAX_TOKENS = "models.fast.max_tokens or models.strong.max_tokens"
CUT_OFF = f"The reply was cut off at its token limit. Raise {_MAX_TOKENS}."
ALL_REASONING = (
    f"The model spent its token limit on reasoning and wrote no text. Raise {_MAX_TOKENS}, "
    "or lower that tier's reasoning_effort."
)
EMPTY = "The reply was empty. If that keeps happening, choose another model."
FILTERED = "The provider's content filter stopped the reply. Reword the goal, or choose another model."
TOO_LONG = f"The reply was over the limit of {MAX_REPLY:,} characters. Lower {_MAX_TOKENS}."
NO_ROOM = f"The prompt does not fit the model's context. Lower prompts.tokens, or {_MAX_TOKENS}."

# A chat template frames each message, and may add a preamble of its own.
_FRAME_TOKENS = 16
_PREAMBLE_TOKENS = 128
_TOOLS_PREAMBLE_TOKENS = 1024


def chat(request: Request) -> list[dict[str, Any]]:
    """The messages as chat interfaces take them."""
    return [
        {"role": each.role, "content": printable(each.content), **functions.fields(each)}
        for each in request.messages
    ]


def most_input_tokens(request: Request) -> int:
    """A bound that needs no tokenizer, because no token is shorter than a byte."""
    tokens = _PREAMBLE_TOKENS + sum(map(_most_tokens, request.messages))
    if request.tools:
        tokens += _TOOLS_PREAMBLE_TOKENS + len(json.dumps(functions.declared(request.tools)))
    return tokens


def _most_tokens(message: Message) -> int:
    of_calls = len(json.dumps(functions.fields(message))) if message.calls else 0
    return _FRAME_TOKENS + len(printable(message.content).encode()) + of_calls


def reply(text: str, finish_reason: str, usage: Usage) -> Reply:
    """The reply, with its problem if it has one. `finish_reason` is in OpenAI's terms."""
    if len(text) > MAX_REPLY:
        return Reply("", usage, TOO_LONG)
    text = text.encode(errors="replace").decode()  # JSON can carry half a surrogate pair; no file can.
    if finish_reason == "content_filter":
        return Reply(text, usage, FILTERED)
    if finish_reason == "length":
        return Reply(text, usage, CUT_OFF if text.strip() else ALL_REASONING)
    return Reply(text, usage, None if text.strip() else EMPTY)

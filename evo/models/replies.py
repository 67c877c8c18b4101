"""What is true of every model's exchanges: how large they can be, and when a reply is of no use."""

from evo.core.candidate import printable
from evo.core.model import Reply, Request, Usage
from evo.edits import MAX_REPLY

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


def chat(request: Request) -> list[dict[str, str]]:
    """The messages as chat interfaces take them."""
    return [{"role": message.role, "content": printable(message.content)} for message in request.messages]


def most_input_tokens(request: Request) -> int:
    """A bound that needs no tokenizer, because no token is shorter than a byte."""
    return _PREAMBLE_TOKENS + sum(_FRAME_TOKENS + len(turn["content"].encode()) for turn in chat(request))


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

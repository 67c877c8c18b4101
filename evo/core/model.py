"""The `Model` extension point, and what passes through it."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

Hunks = tuple[tuple[str, int, int, tuple[str, ...] | None], ...]
"""The path, start, end and added lines of each change to a candidate."""


@dataclass(frozen=True)
class Tool:
    """A function that a model may call. `parameters` is the JSON Schema of its arguments."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """A model's call of a `Tool`. `arguments` is what it wrote, which should be a JSON object."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Message:
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: tuple[ToolCall, ...] = ()
    """Those that the assistant made, or the one of which a tool's message is the result."""
    echo: str = ""
    """That of the `Reply` which made the calls."""


@dataclass(frozen=True)
class Request:
    """What a model is asked. `seed` is derived from the step, and is below 2**31."""

    messages: tuple[Message, ...]
    seed: int
    tools: tuple[Tool, ...] = ()


@dataclass(frozen=True)
class Usage:
    """Tokens, and their price. `usd` is `None` when the price is unknown, which is not the same as free."""

    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = 0.0

    @property
    def tokens(self) -> int:
        """Input and output together."""
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        usd = None if self.usd is None or other.usd is None else self.usd + other.usd
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens, usd)


@dataclass(frozen=True)
class Reply:
    """What a model answered, and what that cost."""

    text: str
    usage: Usage = Usage()
    problem: str | None = None
    """Why the text cannot be used (empty, cut off, too long, the prompt did not fit), with the remedy."""
    confirmed: bool = True
    """False if the server reported no usage. `usage` is then the worst case, and no part of the bill."""
    hunks: Hunks = ()
    """What an agent's program changed in its worktree."""
    actions: tuple[str, ...] = ()
    """The tools that it used there, a line each."""
    calls: tuple[ToolCall, ...] = ()
    """The tools of the request that it wants called."""
    echo: str = ""
    """What its provider must be sent again with those calls, such as signed reasoning."""


class Model(Protocol):
    """A language model. The run budgets, paces, retries and journals its calls, so it does none of that."""

    @property
    def name(self) -> str:
        """What the model is called in the journal and in reports."""

    def check(self) -> None:
        """Raise `InputError` if no call could work (no key, no such file). It spends nothing."""

    def worst_case(self, request: Request) -> Usage:
        """The most that `request` can cost. The budget reserves this much before the call."""

    async def complete(self, request: Request) -> Reply:
        """Make one attempt. Raise `TransientError` if another may succeed, else `ProviderError`."""

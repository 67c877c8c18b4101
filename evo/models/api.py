"""Models behind an HTTP API, through litellm."""

import asyncio
import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import urlsplit

from annotated_types import Ge, Gt, Interval, MinLen

from evo.core.errors import InputError, ProviderError, TransientError
from evo.core.model import Reply, Request, Usage
from evo.models import functions, library, replies
from evo.models.prices import FlatPrice, ListPrice
from evo.models.routes import KEY_VARIABLES, Route

_Dollars = Annotated[float, Ge(0)]


@dataclass(frozen=True)
class ApiModel:
    """A model that a provider or a server of your own runs."""

    name: Annotated[str, MinLen(1)]
    """The provider's own name for it."""
    provider: str
    """`openai`, `anthropic`, `gemini`, `ollama`, `endpoint` (OpenAI-compatible), or another of litellm's."""
    api_base: str | None = None
    key_variable: str | None = None
    """The environment variable that holds the key; by default the provider's usual one."""
    key_required: bool | None = True
    """`None` requires one of every provider but `endpoint`."""
    price: tuple[_Dollars, _Dollars] | None = None
    """USD per million tokens, in and out; by default from litellm's table."""
    max_tokens: Annotated[int, Gt(0)] = 4096
    """The limit of one reply, its reasoning included."""
    temperature: Annotated[float, Interval(ge=0, le=2)] | None = None
    reasoning_effort: str | None = None
    timeout: Annotated[float, Gt(0)] = 600
    """Seconds for one whole call."""

    def check(self) -> None:
        """Raise `InputError` for a missing key, a bad address, or a setting that would not be sent."""
        self.check_access()
        _ = self._route

    def check_access(self) -> None:
        """The part of `check` that does not wait for litellm to load: the key and the address."""
        self._key()
        self._check_address()

    def worst_case(self, request: Request) -> Usage:
        """The most that `request` can cost."""
        tokens = replies.most_input_tokens(request), self.max_tokens
        return Usage(*tokens, self._price.at_most(*tokens) if self._price else None)

    async def complete(self, request: Request) -> Reply:
        """Make one attempt. Raise `TransientError` if another may succeed, else `ProviderError`."""
        if "_route" not in vars(self):
            await asyncio.to_thread(self.check)
        from evo.models.wire import Wire

        route, key, worst_case = self._route, self._key(), self.worst_case(request)
        arguments = route.arguments(request) | {"api_base": self.api_base, "api_key": key}
        wire = Wire(self.name, self._key_variable or "the key", self.timeout, worst_case, route.fields)
        async with wire:
            try:
                response = await library.call(wire, **arguments)
                reply = self._reply(response, worst_case)
                return _with_calls(reply, response.choices[0].message) if request.tools else reply
            except Exception as error:  # Given a malformed body, litellm may raise anything.
                cause = wire.quote(error)
        if isinstance(wire.outcome, Reply):
            return wire.outcome
        if wire.answer is not None and not wire.outcome:
            said = f"{self.name} sent a malformed reply: {wire.quote(wire.answer or 'an empty body')}"
            raise TransientError(f"{said} Check models.api_base.", maybe_billed=True)
        raise wire.outcome or ProviderError(f"litellm cannot call {self.name}: {cause}")

    @property
    def _key_variable(self) -> str | None:
        return self.key_variable or KEY_VARIABLES.get(self.provider)

    @property
    def _needs_key(self) -> bool:
        return self.provider != "endpoint" if self.key_required is None else self.key_required

    def _key(self) -> str | None:
        if self._key_variable is None:
            return None
        key = os.environ.get(self._key_variable, "").strip()
        if self._needs_key and not key:
            raise InputError(f"{self.name} needs a key. Set the environment variable {self._key_variable}.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self._key_variable} holds characters that no key has. Set it again.")
        return key or "no-key"  # Given none, litellm would look for one in other variables.

    def _check_address(self) -> None:
        remedy = "Set models.api_base to an address such as http://localhost:8000/v1."
        if self.api_base is None:
            if self.provider in ("endpoint", "azure"):
                raise InputError(f"{self.name} needs its server's address. {remedy}")
            return
        try:
            url = urlsplit(self.api_base)
            valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            valid = False
        if not valid or " " in self.api_base or not self.api_base.isprintable():
            raise InputError(f"{self.api_base!r} is not an HTTP address. {remedy}")

    @cached_property
    def _route(self) -> Route:
        given = {"temperature": self.temperature, "reasoning_effort": self.reasoning_effort}
        settings: dict[str, object] = {key: value for key, value in given.items() if value is not None}
        route = Route(self.provider, self.name, self.max_tokens, settings)
        route.prepare(needs_credentials=self._needs_key and self._key_variable is None)
        return route

    @cached_property
    def _price(self) -> FlatPrice | ListPrice | None:
        if self.price is not None:
            return FlatPrice(*self.price)
        if self.provider == "ollama":
            return FlatPrice(0, 0)
        return ListPrice.find(None if self.provider == "endpoint" else self.provider, self.name)

    def _reply(self, response: Any, worst_case: Usage) -> Reply:
        """What litellm's response says. It has zeros for the counts that the server left out."""
        choice, counts = response.choices[0], response.usage
        text = choice.message.content or ""
        # Some servers count reasoning in the total alone.
        counts.completion_tokens = max(counts.completion_tokens, counts.total_tokens - counts.prompt_tokens)
        least_output = 1 if text or choice.message.tool_calls else 0
        if counts.prompt_tokens <= 0 or counts.completion_tokens < least_output:
            return replace(replies.reply(text, choice.finish_reason, worst_case), confirmed=False)
        usd = self._price.of(counts) if self._price else None
        usage = Usage(counts.prompt_tokens, counts.completion_tokens, usd)
        return replies.reply(text, choice.finish_reason, usage)


def _with_calls(reply: Reply, message: Any) -> Reply:
    """Calls need no text to go with them. Those of a reply that was cut off may be incomplete."""
    if message.tool_calls and reply.problem == replies.ALL_REASONING:
        return replace(reply, problem=replies.CUT_OFF)
    if not message.tool_calls or reply.problem not in (None, replies.EMPTY):
        return reply
    return replace(reply, problem=None, calls=functions.calls(message), echo=functions.echo(message))

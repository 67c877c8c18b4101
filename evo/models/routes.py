"""How a call to each provider is put to litellm."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evo.core.errors import InputError, did_you_mean
from evo.core.model import Request
from evo.models import functions, library, replies

KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "azure": "AZURE_API_KEY",
    "endpoint": "EVO_API_KEY",
}

# Of litellm's routes to an OpenAI-compatible server, vLLM's never falls back on OPENAI_API_KEY.
_ALIASES = {"endpoint": "hosted_vllm", "ollama": "ollama_chat"}
_OLLAMA_CONTEXT = 32768
_OLLAMA_EFFORTS = (None, "none", "low", "medium", "high")  # litellm turns any other into "none".


@dataclass(frozen=True)
class Route:
    """The way to one model. `settings` are those that the user chose, and must all reach it."""

    provider: str
    name: str
    max_tokens: int
    settings: dict[str, object]

    def prepare(self, needs_credentials: bool) -> None:
        """Load litellm, and raise `InputError` unless it can make the calls as they are meant."""
        litellm = library.load()
        if self._via not in litellm.provider_list:
            known = {*_ALIASES, *(provider.value for provider in litellm.LlmProviders)}
            raise InputError(f"There is no provider '{self.provider}'. {did_you_mean(self.provider, known)}")
        if self.provider == "ollama":  # litellm asks a server about a model that has no row, and blocks.
            litellm.model_cost.setdefault(self._model, {"litellm_provider": self._via, "mode": "chat"})
        elif needs_credentials and (missing := litellm.validate_environment(self._model)["missing_keys"]):
            raise InputError(f"{self.name} needs a key. Set {' and '.join(missing)} in the environment.")
        row = litellm.model_cost.get(self._model) or litellm.model_cost.get(self._known_as, {})
        if row.get("mode", "chat") != "chat":
            raise InputError(f"{self.name} does not serve chat completions. Choose a model that does.")
        if not all(self._sends(key, self.settings) for key in self.settings):
            listed = " with ".join(f"{key}={value}" for key, value in self.settings.items())
            remedy = f"Change that tier's {' or '.join(self.settings)}, or set it to null."
            raise InputError(f"{self.name} does not take {listed}. {remedy}")

    def arguments(self, request: Request) -> dict[str, Any]:
        """litellm's arguments for `request`."""
        messages = replies.chat(request)
        arguments = {"model": self._model, "messages": messages, "max_tokens": self.max_tokens}
        if self._takes_seed:
            arguments["seed"] = request.seed
        if self.provider == "anthropic" and messages[0]["role"] == "system":
            messages[0]["cache_control"] = {"type": "ephemeral"}
        if request.tools:
            arguments["tools"] = functions.declared(request.tools)
            if self.provider == "anthropic":  # The next request begins with all of this one.
                messages[-1]["cache_control"] = {"type": "ephemeral"}
            if self.provider == "gemini":  # litellm would send it an empty part for an empty text.
                for message in messages:
                    message["content"] = message["content"] or None
        if self.provider == "ollama":
            # Its default context is small, and it reloads the model whenever the size changes.
            power_of_two = 1 << (replies.most_input_tokens(request) + self.max_tokens).bit_length()
            arguments["num_ctx"] = max(power_of_two, _OLLAMA_CONTEXT)
        return arguments | self.settings

    @property
    def fields(self) -> dict[str, object]:
        """What the request's JSON must say, whatever litellm makes of it."""
        if self.provider == "ollama":  # By default it silently shortens a prompt that does not fit.
            return {"truncate": False, "shift": False}
        return {"model": self.name} if self.provider == "endpoint" else {}

    @property
    def _via(self) -> str:
        return _ALIASES.get(self.provider, self.provider)

    @property
    def _known_as(self) -> str:
        """litellm guesses much from a name, so it is not told an endpoint's."""
        return "unnamed" if self.provider == "endpoint" else self.name

    @property
    def _model(self) -> str:
        return f"{self._via}/{self._known_as}"

    @cached_property
    def _takes_seed(self) -> bool:
        return self._sends("seed", {"seed": 1})

    def _sends(self, key: str, settings: dict[str, object]) -> bool:
        """Whether `key` makes a difference to the request. litellm refuses some, and drops others."""
        if self.provider == "ollama" and settings.get("reasoning_effort") not in _OLLAMA_EFFORTS:
            return False
        litellm = library.load()
        common = {"model": self._known_as, "custom_llm_provider": self._via, "max_tokens": self.max_tokens}
        try:
            sent, unsent = (
                litellm.get_optional_params(**common, **each, drop_params=False)
                for each in (settings, settings | {key: None})
            )
        except (litellm.BadRequestError, ValueError):
            return False
        return bool(sent != unsent)

"""What tokens cost: at a price that the user gave, or by litellm's table."""

from dataclasses import dataclass
from typing import Any

from evo.models import library


@dataclass(frozen=True)
class FlatPrice:
    """USD per million tokens, whatever their kind."""

    input: float
    output: float

    def of(self, usage: Any) -> float:
        """The cost of a litellm `Usage`."""
        return self.at_most(usage.prompt_tokens, usage.completion_tokens)

    def at_most(self, input_tokens: int, output_tokens: int) -> float:
        """The most that so many tokens can cost."""
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


@dataclass(frozen=True)
class ListPrice:
    """A row of litellm's table, which knows cached, cache-write and reasoning tokens, and long contexts."""

    row: str

    @classmethod
    def find(cls, provider: str | None, name: str) -> "ListPrice | None":
        """The price of exactly this model; from any provider, if `provider` is `None`."""
        table = library.load().model_cost
        for row in (f"{provider}/{name}", name):
            owner = table.get(row, {}).get("litellm_provider", "")
            # Many rows hold zero for a price that nobody has filled in.
            priced = any(table.get(row, {}).get(key) for key in ("output_cost_per_token", "tiered_pricing"))
            if priced and (row != name or owner.startswith(provider or "")):
                return cls(row)
        return None

    def of(self, usage: Any) -> float:
        """The cost of a litellm `Usage`."""
        return sum(self._sides(usage))

    def at_most(self, input_tokens: int, output_tokens: int) -> float:
        """The most that so many tokens can cost: each side as its dearest kind, and never off-peak."""
        litellm = library.load()
        counts = {"prompt_tokens": input_tokens, "completion_tokens": output_tokens}
        special = {"cache_creation_input_tokens": input_tokens, "reasoning_tokens": output_tokens}
        rates = litellm.model_cost[self.row]
        peak = (
            input_tokens * rates.get("input_cost_per_token", 0.0),
            output_tokens * rates.get("output_cost_per_token", 0.0),
        )
        plain, dear = self._sides(litellm.Usage(**counts)), self._sides(litellm.Usage(**counts, **special))
        return sum(max(side) for side in zip(plain, dear, peak, strict=True))

    def _sides(self, usage: Any) -> tuple[float, float]:
        litellm = library.load()
        owner = litellm.model_cost[self.row]["litellm_provider"]  # Or one of its families of models.
        read, written = litellm.cost_per_token(
            model=self.row,
            custom_llm_provider=owner if owner in litellm.provider_list else owner.split("-")[0],
            prompt_tokens=usage.prompt_tokens,
            completion_tokens=usage.completion_tokens,
            usage_object=usage,
        )
        return read, written

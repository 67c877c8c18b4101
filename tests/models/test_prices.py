import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evo.core.model import Usage
from evo.models import ApiModel, library
from evo.models.prices import ListPrice
from tests.models.asking import REQUEST, exchange, question
from tests.models.test_routes import OPENAI, anthropic, gemini, ollama
from tests.standin import Response


def listed(row, **tokens):
    """The cost of so many tokens at each named rate of a row."""
    return pytest.approx(sum(library.load().model_cost[row][rate] * n for rate, n in tokens.items()))


def test_a_given_price_overrides_the_table():
    assert exchange(OPENAI, "openai", "gpt-6-luna", price=(2, 4))[0].usage == Usage(10, 5, 40e-6)


@pytest.mark.parametrize(
    ("provider", "name"),
    [("endpoint", "tiny"), ("openai", "unheard-of"), ("endpoint", "ollama/llama3"), ("groq", "gpt-6-luna")],
)
def test_an_unknown_price_is_not_zero(provider, name):
    assert exchange(OPENAI, provider, name)[0].usage == Usage(10, 5, None)
    assert ApiModel(name, provider).worst_case(REQUEST).usd is None


def test_ollama_is_free():
    assert exchange(ollama(), "ollama", "qwen3:8b")[0].usage == Usage(10, 5, 0)
    assert ApiModel("qwen3:8b", "ollama").worst_case(REQUEST).usd == 0


@pytest.mark.parametrize("provider", ["openai", "endpoint"])
def test_cached_tokens_are_cheaper_and_reasoning_is_billed_once(provider):
    usage = {
        "prompt_tokens": 1000,
        "prompt_tokens_details": {"cached_tokens": 800},
        "completion_tokens": 500,
        "completion_tokens_details": {"reasoning_tokens": 400},
    }
    reply, _ = exchange(Response(text="Hello.", usage=usage), provider, "gpt-6-luna")
    rates = {"input_cost_per_token": 200, "cache_read_input_token_cost": 800, "output_cost_per_token": 500}
    assert reply.usage == Usage(1000, 500, listed("gpt-6-luna", **rates))


def test_anthropics_cache_reads_and_writes_count_as_input():
    response = anthropic(cache_read_input_tokens=2000, cache_creation_input_tokens=600)
    usd = listed(
        "claude-sonnet-5-5",
        input_cost_per_token=10,
        cache_read_input_token_cost=2000,
        cache_creation_input_token_cost=600,
        output_cost_per_token=5,
    )
    assert exchange(response, "anthropic", "claude-sonnet-5-5")[0].usage == Usage(2610, 5, usd)


def test_geminis_thoughts_count_as_output_at_the_long_context_rate():
    response = gemini(promptTokenCount=300_000, thoughtsTokenCount=95, totalTokenCount=300_100)
    rates = {
        "input_cost_per_token_above_200k_tokens": 300_000,
        "output_cost_per_token_above_200k_tokens": 100,
    }
    usd = listed("gemini/gemini-3.1-pro-preview", **rates)
    assert exchange(response, "gemini", "gemini-3.1-pro-preview")[0].usage == Usage(300_000, 100, usd)


def test_reasoning_that_shows_only_in_the_total_is_billed():
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}
    assert exchange(Response(text="Hello.", usage=usage))[0].usage.output_tokens == 105


@pytest.mark.parametrize("usage", [{}, {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": 10}])
def test_a_server_that_reports_no_usage_is_charged_the_worst_case(usage):
    reply, _ = exchange(Response(text="Hello.", usage=usage), price=(1, 2))
    assert reply.usage == ApiModel("tiny", "endpoint", price=(1, 2)).worst_case(REQUEST)


def test_the_worst_case_allows_a_token_for_every_byte():
    worst = ApiModel("tiny", "endpoint", price=(1e6, 0), max_tokens=9).worst_case(
        question("\N{DNA DOUBLE HELIX}" * 1000)
    )
    assert 4000 < worst.input_tokens == worst.usd < 4200
    assert worst.output_tokens == 9


@pytest.mark.parametrize("row", ["gpt-6-luna", "claude-haiku-5-5", "gemini/gemini-3.1-pro-preview"])
@settings(max_examples=40)
@given(inputs=st.tuples(*[st.integers(0, 150_000)] * 4), outputs=st.tuples(*[st.integers(0, 4000)] * 3))
def test_no_mix_of_tokens_costs_more_than_the_worst_case(row, inputs, outputs):
    usage = library.load().Usage(
        prompt_tokens=sum(inputs[:3]),
        cache_read_input_tokens=inputs[0],
        cache_creation_input_tokens=inputs[1],
        completion_tokens=sum(outputs[:2]),
        reasoning_tokens=outputs[0],
    )
    assert ListPrice(row).of(usage) <= ListPrice(row).at_most(sum(inputs), sum(outputs)) + 1e-12

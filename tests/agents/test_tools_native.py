"""Native function calls, in each provider's own wire format."""

import json
from dataclasses import replace

import pytest

from evo.core.errors import ProviderError, TransientError
from evo.core.model import Message, Tool
from evo.models import ApiModel, replies
from tests.models.asking import REQUEST, exchange
from tests.models.test_routes import anthropic, gemini, ollama
from tests.standin import Response

ARGUMENTS = {"path": "a.py"}
READ = Tool("read", "Read a file.", {"type": "object", "properties": {"path": {"type": "string"}}})
WITH_TOOLS = replace(REQUEST, tools=(READ,))
SEAL = "U0VBTEVE"
CALL = {"name": "read", "arguments": json.dumps(ARGUMENTS)}


def responses_api(**fields):
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SEAL},
        {"type": "function_call", "id": "fc_1", "call_id": "call_aB3", "status": "completed", **CALL},
    ]
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    head = {"id": "resp_1", "object": "response", "created_at": 0, "status": "completed", "model": "gpt"}
    return Response(body=head | {"output": output, "usage": usage} | fields)


def signed_by_an_endpoint():
    call = {"id": "c", "type": "function", "function": CALL}
    call["extra_content"] = {"google": {"thought_signature": SEAL}}
    choice = {"index": 0, "message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "stop"}
    return Response(body={"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}})


THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": SEAL}
USE = {"type": "tool_use", "id": "toolu_1", "name": "read", "input": ARGUMENTS}
PART = {"functionCall": {"name": "read", "args": ARGUMENTS}, "thoughtSignature": SEAL}
ASKED = [{"function": {"name": "read", "arguments": ARGUMENTS}}]
ROUTES = {
    "endpoint": ("tiny", None, signed_by_an_endpoint()),
    "openai": ("gpt-6-luna", "low", responses_api()),
    "azure": ("gpt-5.4", "low", responses_api()),
    "anthropic": ("claude-haiku-5-5", "low", anthropic([THOUGHT, USE], "tool_use")),
    "gemini": ("gemini-3.5-flash-lite", "low", gemini([PART])),
    "ollama": ("qwen3:8b", None, ollama(content="", thinking=SEAL, tool_calls=ASKED)),
}


def call(provider, response=None, request=WITH_TOOLS):
    name, effort, usual = ROUTES[provider]
    return exchange(response or usual, provider, name, request, reasoning_effort=effort)


def after(reply):
    said = Message("assistant", reply.text, reply.calls, reply.echo), Message("tool", "x = 42", reply.calls)
    return replace(WITH_TOOLS, messages=REQUEST.messages + said)


@pytest.mark.parametrize("provider", ROUTES)
def test_a_call_is_read_and_goes_back_with_its_reasoning_and_its_result(provider):
    reply, server = call(provider)
    assert "Read a file." in json.dumps(server.requests[0]["tools"])
    assert (reply.problem, reply.confirmed, reply.usage.tokens) == (None, True, 15)
    assert [(each.name, json.loads(each.arguments)) for each in reply.calls] == [("read", ARGUMENTS)]

    sent = json.dumps(call(provider, request=after(reply))[1].requests[0])
    assert sent.index("a.py") < sent.index("x = 42")
    assert SEAL in sent
    assert '"text": ""' not in sent


@pytest.mark.parametrize("provider", ["openai", "azure"])
@pytest.mark.parametrize("response", [Response(429), Response(drop=True), Response(body="<html>")])
def test_failures_of_the_responses_api_are_seen_and_not_retried_below_us(provider, response):
    with pytest.raises(TransientError):
        call(provider, response)


def test_openai_without_reasoning_takes_tools_in_chat_completions():
    reply, server = exchange(Response(calls=[("read", ARGUMENTS)]), "openai", "gpt-4.1", WITH_TOOLS)
    assert (server.paths, len(reply.calls)) == (["/v1/chat/completions"], 1)


@pytest.mark.parametrize(
    ("provider", "response"),
    [
        ("endpoint", Response(calls=[("read", '{"path": "a')], finish_reason="length")),
        ("anthropic", anthropic([USE], "max_tokens")),
        ("openai", responses_api(status="incomplete", incomplete_details={"reason": "max_output_tokens"})),
    ],
)
def test_the_calls_of_a_reply_that_was_cut_off_are_not_made(provider, response):
    reply, _ = call(provider, response)
    assert (reply.calls, reply.problem) == ((), replies.CUT_OFF)


def test_arguments_that_are_no_json_do_not_spoil_the_next_request():
    reply, _ = call("endpoint", Response(calls=[("read", '{"path": ')]))
    sent = call("endpoint", request=after(reply))[1].requests[0]
    assert sent["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_the_worst_case_covers_the_tools_the_calls_and_the_reasoning():
    reply, _ = call("anthropic", anthropic([THOUGHT | {"signature": "s" * 5000}, USE], "tool_use"))
    request = replace(after(reply), tools=(replace(READ, description="d" * 7000),))
    _, server = call("anthropic", request=request)
    worst = ApiModel("tiny", "endpoint", price=(1, 1)).worst_case(request)
    assert worst.input_tokens > len(json.dumps(server.requests[0])) > 12_000


def test_anthropic_is_asked_to_cache_the_conversation_so_far():
    sent = call("anthropic", request=after(call("anthropic")[0]))[1].requests[0]
    assert sent["messages"][-1]["content"][-1]["cache_control"] == {"type": "ephemeral"}


def test_a_model_without_function_calls_is_pointed_to_markers():
    with pytest.raises(ProviderError, match="calling=markers"):
        call("ollama", Response(400, body={"error": "tiny does not support tools"}))

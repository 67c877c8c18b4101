"""Each provider, against its own wire format."""

import pytest

from evo.core.errors import TransientError
from evo.models import replies
from tests.models.asking import exchange, question
from tests.standin import Response


def anthropic(content=({"type": "text", "text": "Hello."},), stop_reason="end_turn", **usage):
    message = {"id": "msg", "type": "message", "role": "assistant", "model": "claude", "content": content}
    usage = {"input_tokens": 10, "output_tokens": 5} | usage
    return Response(body=message | {"stop_reason": stop_reason, "usage": usage})


def gemini(parts=({"text": "Hello."},), finish="STOP", **usage):
    content = {"role": "model"} | ({"parts": parts} if parts else {})
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15} | usage
    return Response(
        body={"candidates": [{"content": content, "finishReason": finish}], "usageMetadata": usage}
    )


def ollama(done_reason="stop", **message):
    message = {"role": "assistant", "content": "Hello."} | message
    counts = {"prompt_eval_count": 10, "eval_count": 5}
    return Response(body={"message": message, "done": True, "done_reason": done_reason} | counts)


OPENAI = Response(text="Hello.", usage={"prompt_tokens": 10, "completion_tokens": 5})
PLAIN = {
    "endpoint": ("tiny", OPENAI),
    "openai": ("gpt-6-luna", OPENAI),
    "azure": ("gpt-5.4", OPENAI),
    "groq": ("openai/gpt-oss-120b", OPENAI),
    "anthropic": ("claude-haiku-5-5", anthropic()),
    "gemini": ("gemini-3.1-flash-lite", gemini()),
    "ollama": ("qwen3:8b", ollama()),
}


def sent(provider, **fields):
    name, response = PLAIN[provider]
    _, server = exchange(response, provider, name, max_tokens=2000, **fields)
    return server.paths[0], server.requests[0]


@pytest.mark.parametrize("provider", PLAIN)
def test_the_key_goes_in_a_header_and_the_reply_is_read(monkeypatch, provider):
    monkeypatch.setenv("TEST_KEY", "sesame")
    name, response = PLAIN[provider]
    reply, server = exchange(response, provider, name)
    assert (reply.text, reply.problem) == ("Hello.", None)
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (10, 5)
    assert "sesame" in str(server.headers)
    assert "sesame" not in server.paths[0]


@pytest.mark.parametrize("provider", PLAIN)
@pytest.mark.parametrize(
    ("response", "maybe_billed"),
    [
        (Response(429), False),
        (Response(529), False),
        (Response(drop=True), True),
        (Response(body="<html>"), True),
        (Response(body={}), True),
        (Response(body={"error": {"message": "upstream failed"}}), True),
    ],
)
def test_no_layer_tries_again(provider, response, maybe_billed):
    with pytest.raises(TransientError) as caught:
        exchange(response, provider, PLAIN[provider][0])
    assert caught.value.maybe_billed == maybe_billed


def test_openai_gets_a_limit_that_covers_reasoning():
    path, body = sent("openai", reasoning_effort="low")
    assert path == "/v1/chat/completions"
    assert (body["max_completion_tokens"], body["reasoning_effort"], body["seed"]) == (2000, "low", 7)


def test_anthropic_is_asked_to_cache_the_system_message_and_gets_no_seed():
    path, body = sent("anthropic", reasoning_effort="low")
    assert (path, body["max_tokens"], body["output_config"]) == ("/v1/messages", 2000, {"effort": "low"})
    assert body["system"] == [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
    assert "seed" not in body


def test_gemini_gets_every_setting():
    path, body = sent("gemini", temperature=0.5, reasoning_effort="low")
    config = body["generationConfig"]
    assert path == "/v1/models/gemini-3.1-flash-lite:generateContent"
    assert (config["max_output_tokens"], config["temperature"], config["seed"]) == (2000, 0.5, 7)
    assert config["thinkingConfig"]["thinkingLevel"] == "low"


def test_ollama_is_given_room_and_forbidden_to_shorten_a_prompt():
    path, body = sent("ollama", temperature=0.5)
    assert (path, body["truncate"], body["shift"]) == ("/api/chat", False, False)
    assert body["options"] == {"num_predict": 2000, "temperature": 0.5, "seed": 7, "num_ctx": 32768}
    assert sent("ollama", request=question("x" * 40_000))[1]["options"]["num_ctx"] == 65536


THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
BLOCKED = {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": gemini().body["usageMetadata"]}


@pytest.mark.parametrize(
    ("provider", "response", "problem"),
    [
        ("anthropic", anthropic(stop_reason="max_tokens"), replies.CUT_OFF),
        ("anthropic", anthropic(stop_reason="model_context_window_exceeded"), replies.CUT_OFF),
        ("anthropic", anthropic([THOUGHT], "max_tokens"), replies.ALL_REASONING),
        ("anthropic", anthropic([], "refusal"), replies.FILTERED),
        ("anthropic", anthropic([]), replies.EMPTY),
        ("gemini", gemini(finish="MAX_TOKENS"), replies.CUT_OFF),
        ("gemini", gemini([], "MAX_TOKENS"), replies.ALL_REASONING),
        ("gemini", gemini([], "RECITATION"), replies.FILTERED),
        ("gemini", Response(body=BLOCKED), replies.FILTERED),
        ("ollama", ollama("length"), replies.CUT_OFF),
        ("ollama", ollama("length", content="", thinking="Hm."), replies.ALL_REASONING),
    ],
)
def test_each_providers_way_of_stopping_short_is_understood(provider, response, problem):
    reply, _ = exchange(response, provider, PLAIN[provider][0])
    assert (reply.problem, reply.usage.tokens) == (problem, 15)

import asyncio
import threading

import pydantic
import pytest

from evo.core.errors import InputError
from evo.core.model import Usage
from evo.models import ApiModel, library, replies, wire
from tests.models.asking import REQUEST, ask, exchange, python, question
from tests.standin import Response, StandIn


def test_a_call_carries_the_settings_and_returns_the_providers_counts():
    reply, server = exchange("Hello.", max_tokens=99, temperature=0, reasoning_effort="low")
    assert (reply.text, reply.problem, reply.usage) == ("Hello.", None, Usage(*server.billed, usd=None))
    assert server.requests[0] == {
        "model": "tiny",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Say hello."}],
        "max_tokens": 99,
        "temperature": 0,
        "reasoning_effort": "low",
        "seed": 7,
    }


@pytest.mark.parametrize("name", ["gpt-5.5-pro", "openai/gpt-oss-20b", "responses/x", "/models/é 7B.gguf"])
def test_an_endpoint_gets_its_models_name_verbatim(name):
    _, server = exchange("Hello.", name=name, temperature=0.3)
    assert (server.paths, server.requests[0]["model"]) == (["/v1/chat/completions"], name)


@pytest.mark.parametrize(("own", "sent"), [("mine\n", "mine"), ("", "no-key")])
def test_an_endpoint_gets_no_key_but_its_own(monkeypatch, own, sent):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-endpoints")
    monkeypatch.setenv("HOSTED_VLLM_API_KEY", "not-for-endpoints")
    monkeypatch.setenv("EVO_API_KEY", own)
    _, server = exchange("Hello.", name="gpt-6-luna", key_variable=None)
    assert server.headers[0]["authorization"] == f"Bearer {sent}"
    assert "not-for-endpoints" not in str(server.headers)


def test_text_that_is_not_unicode_passes_in_neither_direction():
    reply, server = exchange("half \ud83d", request=question("caf\udce9"))
    assert (server.requests[0]["messages"][0]["content"], reply.text) == ("caf\ufffd", "half ?")


@pytest.mark.parametrize(
    ("text", "finish_reason", "problem"),
    [
        ("", "stop", replies.EMPTY),
        (None, "stop", replies.EMPTY),
        ("def f(", "length", replies.CUT_OFF),
        (None, "length", replies.ALL_REASONING),
        ("I", "content_filter", replies.FILTERED),
    ],
)
def test_a_useless_reply_is_billed_and_says_why(text, finish_reason, problem):
    usage = {"prompt_tokens": 10, "completion_tokens": 20}
    reply, _ = exchange(Response(text=text, finish_reason=finish_reason, usage=usage), price=(1e6, 1e6))
    assert (reply.text, reply.problem, reply.usage) == (text or "", problem, Usage(10, 20, 30))


@pytest.mark.parametrize("size", [replies.MAX_REPLY + 1, wire.MAX_BYTES])
def test_a_huge_reply_is_billed_and_dropped(size):
    reply, server = exchange("x" * size)
    assert (reply.text, reply.problem, reply.usage.output_tokens) == ("", replies.TOO_LONG, server.billed[1])


def test_hundreds_of_calls_are_under_way_at_once():
    everyone = threading.Barrier(256, timeout=120)

    def echo(body):
        everyone.wait()
        return body["messages"][0]["content"]

    async def crowd(model):
        return await asyncio.gather(*(model.complete(question(str(n))) for n in range(256)))

    with StandIn(echo) as server:
        answers = asyncio.run(crowd(ApiModel("tiny", "endpoint", server.url, key_required=False)))
    assert [reply.text for reply in answers] == [str(n) for n in range(256)]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"api_base": None}, "needs its server's address"),
        ({"api_base": "localhost:8000"}, "not an HTTP address"),
        ({"api_base": "http://localhost:port"}, "not an HTTP address"),
        ({"api_base": "http:///v1"}, "not an HTTP address"),
        ({"key_required": True}, "variable TEST_KEY"),
        ({"provider": "groq", "key_variable": None, "key_required": True}, "GROQ_API_KEY"),
        ({"provider": "opnai"}, "Did you mean 'openai'"),
        ({"provider": "openai", "name": "gpt-5.5-pro"}, "does not serve chat completions"),
        ({"provider": "openai", "name": "gpt-6-luna", "temperature": 0.2}, "temperature=0.2"),
        ({"provider": "openai", "name": "gpt-4o", "reasoning_effort": "low"}, "reasoning_effort=low"),
        ({"provider": "anthropic", "name": "claude-sonnet-5-5", "temperature": 0.2}, "temperature=0.2"),
        ({"provider": "gemini", "name": "gemini-3.8-flash", "reasoning_effort": "lots"}, "effort=lots"),
        ({"provider": "ollama", "reasoning_effort": "xhigh"}, "reasoning_effort=xhigh"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(monkeypatch, fields, message):
    monkeypatch.delenv("GROQ_API_KEY", raising=False)
    with StandIn(lambda _: "Hello.") as server:
        usual = {"name": "tiny", "provider": "endpoint", "api_base": server.url}
        model = ApiModel(**usual | {"key_variable": "TEST_KEY", "key_required": False} | fields)
        for attempt in (model.check, lambda: ask(model, REQUEST)):
            with pytest.raises(InputError, match=message):
                attempt()
    assert not server.requests


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [("SSL_CERT_FILE", "missing.pem", "Check SSL_CERT_FILE"), ("all_proxy", "socks://{}", "ALL_PROXY")],
)
def test_a_faulty_certificate_or_proxy_is_refused_before_any_call(monkeypatch, variable, value, message):
    library.load()
    wire._tls.cache_clear()
    with StandIn(lambda _: "Hello.") as server:
        monkeypatch.setenv(variable, value.format(server.origin.removeprefix("http://")))
        with pytest.raises(InputError, match=message):
            ask(ApiModel("tiny", "endpoint", server.url, key_required=False))
    assert not server.requests


def test_a_garbled_key_is_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("TEST_KEY", "“sk-pasted”")
    with pytest.raises(InputError, match=r"^TEST_KEY holds characters that no key has\. Set it again\.$"):
        ApiModel("gpt-6-luna", "openai", key_variable="TEST_KEY").check()


@pytest.mark.parametrize("bad", [{"max_tokens": 0}, {"price": [1, -1]}, {"temperature": 3}, {"timeout": 0}])
def test_the_fields_state_their_ranges(bad):
    with pytest.raises(pydantic.ValidationError, match=next(iter(bad))):
        pydantic.TypeAdapter(ApiModel).validate_python({"name": "tiny", "provider": "endpoint"} | bad)


def test_nothing_heavy_loads_before_a_missing_key_is_reported():
    script = """
import sys
from evo.core.errors import InputError
from evo.models import ApiModel, LocalModel

LocalModel("owner/repo")
try:
    ApiModel("gpt-6-luna", "openai").check()
except InputError as error:
    print(error, *{"litellm", "httpx", "llama_cpp", "gguf", "huggingface_hub", "numpy"} & set(sys.modules))
"""
    output = python(script, OPENAI_API_KEY="").stdout
    assert output == "gpt-6-luna needs a key. Set the environment variable OPENAI_API_KEY.\n"


def test_litellm_stays_silent_and_offline_and_leaves_nothing_behind(tmp_path):
    (tmp_path / ".env").write_text("FROM_DOTENV=1\n")
    script = """
import asyncio, gc, os, sys
from evo.models import ApiModel
from tests.models.asking import question
from tests.models.test_routes import PLAIN
from tests.standin import Response, StandIn

def confine(event, arguments):
    address = {"socket.connect": arguments[1:2], "socket.getaddrinfo": (arguments[:2],)}.get(event)
    if address and address[0] != server.server_address:
        print("tried", address)
        raise OSError

async def calls(model, cancellations):
    results = await asyncio.gather(
        *(model.complete(question(text)) for text in ("fine", "fail")), return_exceptions=True
    )
    assert results[0].text == "Hello." and "503" in str(results[1]), results
    for turns in range(cancellations):
        task = asyncio.create_task(model.complete(question("stall")))
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled(), task
    await asyncio.sleep(0.1)
    assert len(asyncio.all_tasks()) == 1, asyncio.all_tasks()

def answer(body):
    if "stall" in str(body):
        return Response(503, delay=600)
    return Response(503) if "fail" in str(body) else plain

with StandIn(answer) as server:
    sys.addaudithook(confine)
    for provider, (name, plain) in PLAIN.items():
        model = ApiModel(name, provider, server.url, "TEST_KEY", key_required=False)
        for cancellations in (24, 0):  # The second event loop finds nothing left of the first.
            asyncio.run(calls(model, cancellations))
gc.collect()
print(os.environ.get("FROM_DOTENV"))
"""
    done = python(script, cwd=tmp_path)
    assert not done.stderr, done.stderr
    assert done.stdout == "None\n"

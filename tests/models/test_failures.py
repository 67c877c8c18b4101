import socket
import time
from email.utils import formatdate

import pytest

from evo.core.errors import ProviderError, TransientError
from evo.core.model import Reply
from evo.models import ApiModel, replies
from tests.models.asking import ask, exchange
from tests.standin import Response


def failure(response, **fields):
    with pytest.raises(ProviderError) as caught:
        exchange(response, **fields)
    return caught.value


def error(status, **fields):
    return Response(status, body={"error": fields})


def gemini_quota(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "34s"}]
    return error(429, message="You exceeded your current quota.", details=details)


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 529])
def test_a_passing_refusal_is_free(status):
    raised = failure(Response(status, text="Try later"))
    assert (type(raised), raised.maybe_billed, raised.retry_after) == (TransientError, False, None)
    assert f"answered {status}: Try later." in str(raised)


@pytest.mark.parametrize(
    "response",
    [
        Response(504),
        Response(body={"choices": []}),
        Response(body="[]"),
        Response(text="Hello.", headers={"Content-Length": "9999", "Connection": "close"}),
        Response(text="Hello.", headers={"Content-Encoding": "gzip"}),
    ],
)
def test_a_reply_that_was_lost_may_have_been_billed(response):
    assert failure(response).maybe_billed


def test_a_call_that_timed_out_may_have_been_billed():
    raised = failure(Response(delay=600), timeout=2)
    assert raised.maybe_billed
    assert "timed out after 2 s" in str(raised)


def test_a_refused_connection_is_free():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(TransientError, match=f"Cannot reach tiny at {address}") as caught:
            ask(ApiModel("tiny", "endpoint", f"http://{address}", key_required=False))
    assert not caught.value.maybe_billed


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "3"}, 3),
        ({"Retry-After": "1", "retry-after-ms": "250"}, 0.25),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "Wed, 21 Oct 99999 07:28:00 GMT"}, None),
        ({"Retry-After": "soon"}, None),
        ({"Retry-After": "nan"}, None),
    ],
)
def test_the_wait_that_was_asked_for_is_passed_on(headers, seconds):
    assert failure(Response(429, headers)).retry_after == seconds


def test_a_wait_may_be_a_date_or_be_in_the_body():
    tomorrow = formatdate(time.time() + 86_400, usegmt=True)
    assert failure(Response(503, {"Retry-After": tomorrow})).retry_after == pytest.approx(86_400, rel=0.01)
    assert failure(gemini_quota("GenerateRequestsPerMinutePerProjectPerModel")).retry_after == 34


@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        (Response(401), "Set TEST_KEY"),
        (error(400, details=[{"reason": "API_KEY_INVALID"}]), "Set TEST_KEY"),
        (Response(404, body={"error": "model 'tiny' not found"}), "models.fast.name"),
        (Response(301, {"Location": "/elsewhere"}), "models.api_base"),
        (error(429, code="insufficient_quota"), "add credit"),
        (Response(400, text="Your credit balance is too low"), "add credit"),
        (Response(402), "add credit"),
        (gemini_quota("GenerateRequestsPerDayPerProjectPerModel"), "add credit"),
        (Response(400, text="Unsupported value: 'temperature'"), "Check the tier's"),
        (Response(422, body="<html>" + "word " * 9999), "Check the tier's"),
    ],
)
def test_a_lasting_refusal_names_its_remedy(response, remedy):
    raised = failure(response)
    assert type(raised) is ProviderError
    assert remedy in str(raised)
    assert len(str(raised)) < 400


@pytest.mark.parametrize("provider", ["endpoint", "anthropic", "gemini"])
@pytest.mark.parametrize("status", [200, 401, 500])
def test_a_key_that_the_server_repeats_is_not_shown(monkeypatch, provider, status):
    monkeypatch.setenv("TEST_KEY", "sk-open-sesame")
    raised = failure(error(status, message="Bad key:\nsk-open-sesame\x1b[2J"), provider=provider)
    assert "sesame" not in str(raised)
    assert str(raised).isprintable()
    assert raised.__context__ is None


@pytest.mark.parametrize(
    ("response", "problem"),
    [
        (error(400, code="context_length_exceeded"), replies.NO_ROOM),
        (Response(400, text="prompt is too long: 210000 tokens > 200000 maximum"), replies.NO_ROOM),
        (Response(400, text="The input token count (2000000) exceeds the maximum"), replies.NO_ROOM),
        (Response(400, text="the request exceeds the available context size"), replies.NO_ROOM),
        (Response(400, body={"error": "the input length exceeds the context length"}), replies.NO_ROOM),
        (Response(429, text="Request too large for gpt-6-luna on tokens per min"), replies.NO_ROOM),
        (Response(413), replies.NO_ROOM),
        (error(400, code="content_filter"), replies.FILTERED),
    ],
)
def test_a_refusal_of_one_prompt_is_a_free_reply_with_a_problem(response, problem):
    assert exchange(response)[0] == Reply("", problem=problem)

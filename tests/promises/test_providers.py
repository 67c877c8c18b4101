"""Providers fail."""

import threading
import time
from collections import Counter
from pathlib import Path

import pytest

import evo
from evo.core.errors import EvoError, InputError
from evo.journal.records import Proposed
from tests.promises.shop import course, fitful, keys, run
from tests.standin import Response, StandIn
from tests.tasks import FIX_CART, FIX_TAX, evo_command, records, task_folder

KEY = "k3y-that-must-stay-secret"


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return task_folder(tmp_path_factory.mktemp("task") / "shop")


@pytest.fixture(scope="module")
def unbroken(task, tmp_path_factory):
    with StandIn(fitful) as server:
        return course(run(server, task, tmp_path_factory.mktemp("unbroken")))


def failing_first(*faults):
    """Each request fails once, in one of these ways, and is then answered."""
    seen = Counter()

    def answer(request):
        seen[request["seed"]] += 1
        return faults[request["seed"] % len(faults)] if seen[request["seed"]] == 1 else fitful(request)

    return answer


def test_refusals_that_pass_are_retried_once_each_and_cost_nothing(task, unbroken, caplog):
    with StandIn(failing_first(Response(429), Response(500), Response(503), Response(529))) as server:
        result = run(server, task, "run")
    assert course(result) == unbroken
    assert len(server.requests) == 2 * result.spent.model_calls
    assert result.spent.unconfirmed_tokens == 0
    assert 1 <= len(caplog.messages) < result.spent.model_calls / 2


def test_exchanges_that_break_are_retried_and_stay_unconfirmed(task, unbroken):
    faults = Response(drop=True), Response(delay=600), Response(body="<html>"), Response(504)
    with StandIn(failing_first(*faults)) as server:
        result = run(server, task, "run", "models.fast.timeout=1", "models.strong.timeout=1")
    assert course(result) == unbroken
    assert result.spent.unconfirmed_tokens > result.spent.tokens


def test_retry_after_is_honoured(task):
    times, answer = [], failing_first(Response(429, {"Retry-After": "1"}))
    with StandIn(lambda request: times.append(time.monotonic()) or answer(request)) as server:
        run(server, task, "run", "budget.candidates=1")
    assert times[1] - times[0] >= 1


UNUSABLE = [
    Response(text=""),
    Response(text=FIX_CART + FIX_TAX, finish_reason="length"),
    Response(text=FIX_CART + FIX_TAX + " " * 1_000_000),
    Response(400, text="This model's maximum context length is 10 tokens."),
]


def test_unusable_replies_are_billed_and_never_become_a_fitness(task):
    responses = iter(UNUSABLE)
    with StandIn(lambda _: next(responses)) as server:
        result = run(server, task, "run", f"budget.candidates={len(UNUSABLE)}")
    assert {(each.outcome, each.fitness) for each in records("run", Proposed)} == {("refused", None)}
    assert (result.patch, result.spent.tokens) == ("", sum(server.billed))


@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        (Response(text=None, finish_reason="length"), "reasoning_effort"),
        (UNUSABLE[-1], "Lower prompts.tokens"),
    ],
)
def test_a_model_that_never_gives_a_usable_reply_stops_the_run_with_the_remedy(
    task, response, remedy, caplog
):
    with StandIn(lambda _: response) as server, pytest.raises(EvoError, match=remedy):
        run(server, task, "run", "budget.candidates=1000")
    assert len(server.requests) < 20
    assert not caplog.messages


def test_a_wrong_model_name_stops_at_once(task):
    with (
        StandIn(lambda _: Response(404)) as server,
        pytest.raises(EvoError, match=r"Check models\.fast\.name"),
    ):
        run(server, task, "run")
    assert len(server.requests) <= 4


def test_a_wrong_key_stops_at_once_with_one_message_and_is_stored_nowhere(task, tmp_path):
    with StandIn(lambda _: Response(401, text=f"Incorrect key: {KEY}")) as server:
        arguments = keys(server, task, "run", "window=8", "tracking=mlflow")
        done = evo_command("run", *arguments, env={"EVO_API_KEY": KEY})
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert len(server.requests) <= 8
    (message,) = done.stderr.splitlines()
    assert (done.returncode, "Set EVO_API_KEY" in message) == (1, True)
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert {"mlflow.db", "journal.jsonl"} <= {path.name for path in files}
    assert KEY not in done.stdout + done.stderr
    assert not [path for path in files if KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize("address", ["http://me:{key}@{host}/v1", "http://{host}/v1?api_key={key}"])
def test_a_key_inside_the_address_is_refused_before_anything_is_stored(task, address):
    with StandIn(fitful) as server:
        address = address.format(key=KEY, host=server.origin.removeprefix("http://"))
        with pytest.raises(InputError, match="EVO_API_KEY") as refusal:
            run(server, task, "run", f"models.api_base='{address}'")
    assert KEY not in str(refusal.value)
    assert not list(Path().iterdir())


def test_a_long_outage_leaves_a_run_that_can_be_resumed(task, unbroken):
    over = threading.Event()

    def answer(request):
        return fitful(request) if over.is_set() or len(server.requests) < 7 else Response(503)

    with StandIn(answer) as server:
        with pytest.raises(EvoError, match=r"(?s)Gave up on .* 503.* can be resumed"):
            run(server, task, "run", "retry.times=2")
        over.set()
        result = evo.resume("run")
    assert course(result) == unbroken
    assert (result.spent.tokens, result.spent.unconfirmed_tokens) == (sum(server.billed), 0)


def test_a_limit_on_concurrency_reaches_the_provider(task):
    alone = threading.Lock()

    def answer(_):
        if not alone.acquire(blocking=False):
            return Response(400, text="Two calls at once.")
        time.sleep(0.02)
        alone.release()
        return "No idea."

    with StandIn(answer) as server:
        one = ("models.strong.name=null", "models.fast.concurrency=1", "budget.candidates=8")
        assert run(server, task, "run", *one).spent.model_calls == 8

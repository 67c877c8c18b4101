"""Budgets are hard."""

import pytest

import evo
from evo.core.errors import InputError
from evo.journal.records import Proposed, Vote
from tests.promises.shop import course, fitful, is_review, run, useless
from tests.standin import Response, StandIn
from tests.tasks import records, task_folder

ONE_PRICE = "models.strong.price=[1,2]"


@pytest.fixture
def task(tmp_path):
    return task_folder(tmp_path / "shop")


def bill(server):
    read, written = server.billed
    return {"tokens": read + written, "usd": (read + 2 * written) / 1e6}


@pytest.mark.parametrize(("key", "cap"), [("usd", 0.03), ("tokens", 25_000)])
def test_a_cap_is_kept_and_used_and_the_bill_is_the_providers(task, key, cap):
    with StandIn(lambda _: Response(text="No idea.", delay=0.02)) as server:
        result = run(
            server, task, "run", ONE_PRICE, "window=64", "budget.candidates=null", f"budget.{key}={cap}"
        )
    assert (result.stop_reason, result.spent.unconfirmed_tokens) == (key, 0)
    assert 0.8 * cap <= bill(server)[key] <= cap
    assert {"tokens": result.spent.tokens, "usd": result.spent.usd} == pytest.approx(bill(server))


def test_a_budget_that_pays_for_nothing_buys_nothing_and_says_why(task):
    with StandIn(fitful) as server:
        result = run(server, task, "run", "budget.usd=0")
    assert (result.stop_reason, result.patch, server.requests) == ("usd", "", [])


def test_lost_calls_count_against_the_cap(task):
    with StandIn(lambda request: Response(text=useless(request), drop=True)) as server:
        result = run(server, task, "run", ONE_PRICE, "budget.usd=0.02")
    assert (result.stop_reason, result.spent.usd) == ("usd", 0)
    assert 0 < bill(server)["usd"] <= result.spent.unconfirmed_usd <= 0.02
    with pytest.raises(InputError, match=r"budget.usd=0.001 is less than"):
        evo.resume("run", "budget.usd=0.001")


def test_minutes_cut_off_a_call_that_hangs_and_more_minutes_go_on(task):
    with StandIn(lambda _: Response(delay=600)) as server:
        result = run(server, task, "run", "budget.minutes=0.03")
    assert (result.stop_reason, result.spent.model_calls) == ("minutes", 0)
    assert result.spent.unconfirmed_tokens > 0 or not server.requests
    with StandIn(fitful) as server:
        assert run(server, task, "run", "budget.minutes=10").solved


def test_a_run_that_was_reviewed_at_its_cap_is_extended_as_if_it_had_never_stopped(task):
    with StandIn(fitful) as server:
        whole = run(server, task, "whole", "budget.candidates=15")
    with StandIn(fitful) as server:
        first = run(server, task, "parts", "budget.candidates=10")
        assert first.stop_reason == "candidates"
        assert records("parts", Vote)
        assert any(map(is_review, server.requests))
        assert records("parts", Proposed) == records("whole", Proposed)[:10]
        extended = evo.resume("parts", "budget.candidates=15")
    for part in ("verdict", "patch", "proposals"):
        assert course(extended)[part] == course(whole)[part]
    assert len({str(request) for request in server.requests}) == len(server.requests)


def test_an_unpriced_model_runs_at_an_unknown_cost_but_not_under_a_dollar_cap(task):
    unpriced = ("models.fast.price=null", "models.strong.price=null", "budget.candidates=2")
    with StandIn(fitful) as server:
        with pytest.raises(InputError, match="price of small is unknown"):
            run(server, task, "run", *unpriced, "budget.usd=1")
        assert not server.requests
        assert run(server, task, "run", *unpriced).spent.usd is None

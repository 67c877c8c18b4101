import asyncio
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evo import journal
from evo.conformance.toy import WORST, Switchboard
from evo.core.errors import ProviderError, TransientError
from evo.core.model import Message
from evo.journal import Ledger, total
from evo.runtime import Pace
from tests.runtime.toy import Provider, proposals, search

NEVER_RIGHT = (2, 3, 4, 5)
timings = st.integers(0, 1000).map(Random)
widths = st.sampled_from([1, 3, 8, 64])
caps = st.sampled_from(["usd", "tokens"])


def cap(key, calls):
    """A limit that pays for so many calls at their worst."""
    return {key: type(getattr(WORST, key))(getattr(WORST, key) * calls)}


def peak(folder, key):
    """The most that the provider could have charged at any moment."""
    ledger, most = Ledger(), 0
    for entry in journal.read(folder):
        ledger(entry)
        most = max(most, getattr(total([ledger.billed, ledger.unconfirmed]), key))
    return most


@settings(max_examples=30)
@given(caps, st.floats(0, 15), widths, timings)
def test_a_cap_is_never_passed_and_all_but_one_call_of_it_is_used(tmp_path_factory, key, calls, width, rng):
    folder, model, limit = tmp_path_factory.mktemp("run"), Provider(rng, values=NEVER_RIGHT), cap(key, calls)
    done = search(folder, model, width=width, **limit)
    assert done.stop_reason == key
    assert peak(folder, key) <= limit[key] < getattr(done.ledger.billed + WORST, key) + 1e-12
    assert done.ledger.billed == total([reply.usage for _, reply in model.answered])
    assert done.ledger.unconfirmed.tokens == 0


@settings(max_examples=30)
@given(caps, st.floats(0, 15), widths, timings, st.sampled_from([None, Pace(concurrency=1)]))
def test_only_lost_calls_stay_counted_and_the_cap_holds(tmp_path_factory, key, calls, width, rng, pace):
    folder, limit, lost = tmp_path_factory.mktemp("run"), cap(key, calls), []

    def fault(_):
        if (luck := rng.random()) < 0.3:
            lost.extend([WORST] * (luck < 0.15))
            raise TransientError("Down.", maybe_billed=luck < 0.15)

    model = Provider(rng, fault, NEVER_RIGHT)
    done = search(folder, model, width=width, pace=pace, **limit)
    assert done.stop_reason == key
    assert peak(folder, key) <= limit[key]
    assert done.ledger.unconfirmed == total(lost)
    assert done.ledger.model_calls == len(model.answered)


@settings(max_examples=25)
@given(st.sampled_from(["usd", "tokens", "candidates"]), st.integers(0, 16), widths, timings)
def test_a_smaller_budget_gives_a_prefix_and_raising_it_buys_nothing_twice(
    tmp_path_factory, key, small, width, rng
):
    whole, parts = tmp_path_factory.mktemp("whole"), tmp_path_factory.mktemp("parts")
    low, high = ({key: n} if key == "candidates" else cap(key, n) for n in (small, 17))
    unbroken, model = Provider(), Provider(rng)
    expected = search(whole, unbroken, width=width, **high)

    search(parts, model, judge=Switchboard(rng), width=width, **low)
    assert proposals(parts) == proposals(whole)[: len(proposals(parts))]
    done = search(parts, model, judge=Switchboard(rng), width=width, **high)
    assert proposals(parts) == proposals(whole)
    assert (done.winner, done.stop_reason) == (expected.winner, expected.stop_reason)
    assert (model.attempts, done.ledger.billed) == (unbroken.attempts, expected.ledger.billed)


@pytest.mark.parametrize("key", ["usd", "tokens", "candidates"])
def test_a_limit_of_zero_is_a_limit(tmp_path, key):
    assert search(tmp_path, model := Provider(), **{key: 0}).stop_reason == key
    assert model.attempts == 0


def test_a_call_that_waits_to_try_again_has_nothing_unconfirmed(tmp_path):
    def fault(attempt):
        if attempt > 1:
            raise ProviderError("Stop.")
        raise TransientError("Busy.", retry_after=500)

    class Impatient:
        async def search(self, run, start):
            model, messages = Provider(fault=fault), [Message("user", "?")]
            waiting = asyncio.create_task(run.step("first").ask(model, messages))
            while not model.attempts or model.at_once:
                await asyncio.sleep(0)
            assert run.steps.ledger.unconfirmed.tokens == 0
            waiting.cancel()
            return start

    assert search(tmp_path, strategy=Impatient(), usd=1).ledger.unconfirmed.tokens == 0


def test_a_strategy_that_runs_into_a_cap_outside_the_window_ends_normally(tmp_path):
    class Chatty:
        async def search(self, run, start):
            for index in range(100):
                await run.step("chat", index).ask(Provider(), [Message("user", "?")])

    done = search(tmp_path, strategy=Chatty(), tokens=1000)
    assert (done.stop_reason, done.winner.size) == ("tokens", 0)


class Parrot:
    """It needs no step for its repeats."""

    async def edit(self, step, brief):
        return {}


class Sleeper:
    async def edit(self, step, brief):
        await asyncio.Event().wait()


@pytest.mark.parametrize("agent", [None, Parrot(), Sleeper()])
def test_minutes_end_any_run_and_its_replay_is_exact(tmp_path, agent):
    model = Provider(values=range(2, 1000))
    first = search(tmp_path, model, agent=agent, minutes=0.005)
    taken, attempts = proposals(tmp_path), model.attempts
    again = search(tmp_path, model, agent=agent, minutes=1e-9)
    assert first.stop_reason == again.stop_reason == "minutes"
    assert (again.winner, proposals(tmp_path), model.attempts) == (first.winner, taken, attempts)


def test_more_minutes_extend_the_same_run(tmp_path):
    search(tmp_path / "parts", Provider(values=NEVER_RIGHT), minutes=0.001, candidates=200)
    search(tmp_path / "parts", Provider(values=NEVER_RIGHT), minutes=10, candidates=200)
    search(tmp_path / "whole", Provider(values=NEVER_RIGHT), candidates=200)
    assert proposals(tmp_path / "parts") == proposals(tmp_path / "whole")

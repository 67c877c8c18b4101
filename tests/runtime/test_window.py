import asyncio
import re
import shutil
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evo import journal
from evo.agents import ModelAgent
from evo.conformance.toy import FILES, Switchboard
from evo.core.errors import MachineryError, ProviderError
from evo.core.model import Reply, Usage
from evo.journal.records import Call, Localisation
from evo.runtime import Draft, ExhaustedError
from evo.runtime.unusable import MOST_IN_A_ROW
from tests.runtime.toy import EVOLVE, Provider, proposals, search
from tests.tasks import records


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    done = search(folder, candidates=200)
    assert done.stop_reason == "solved"
    assert {each["operator"] for each in proposals(folder)} == {"edit", "repair", "crossover"}
    return folder, done


def assert_same(folder, done, unbroken):
    original, expected = unbroken
    assert proposals(folder) == proposals(original)
    assert {call.request for call in records(folder, Call)} == {c.request for c in records(original, Call)}
    assert (done.winner, done.ledger.billed) == (expected.winner, expected.ledger.billed)


@settings(max_examples=10)
@given(st.integers().map(Random))
def test_timing_changes_nothing(tmp_path_factory, unbroken, rng):
    folder = tmp_path_factory.mktemp("run")
    assert_same(folder, search(folder, Provider(rng), judge=Switchboard(rng), candidates=200), unbroken)


@settings(max_examples=20)
@given(st.integers().map(Random))
def test_a_journal_cut_at_any_byte_leads_to_the_same_run(tmp_path_factory, unbroken, rng):
    folder, model = shutil.copytree(unbroken[0], tmp_path_factory.mktemp("run") / "cut"), Provider(rng)
    path = folder / journal.FILE_NAME
    path.write_bytes(path.read_bytes()[: rng.randrange(path.stat().st_size)])
    received = {call.request for call in records(folder, Call)}
    assert_same(folder, search(folder, model, judge=Switchboard(rng), candidates=200), unbroken)
    assert not received & {request for request, _ in model.answered}


@pytest.mark.parametrize("error", [ProviderError("No such model."), ZeroDivisionError("A bug.")])
def test_an_error_waits_for_the_replies_on_their_way(tmp_path, unbroken, error):
    def fault(attempt):
        if attempt == 12:
            raise error

    model = Provider(Random(1), fault)
    with pytest.raises(type(error)):
        search(tmp_path, model, candidates=200)
    assert len(records(tmp_path, Call)) == model.attempts - 1 < 20
    assert_same(tmp_path, search(tmp_path, candidates=200), unbroken)


def test_a_strategy_that_leaves_the_window_early_drops_no_paid_reply(tmp_path):
    model = Provider(Random(3))

    class Hasty:
        async def search(self, run, start):
            async def propose(step):
                await step.ask(model, [])
                return Draft("edit", (start,), {})

            await anext(run.window(propose))
            return start

    done = search(tmp_path, strategy=Hasty(), width=32)
    assert done.ledger.model_calls == model.attempts == 32


def test_a_fingerprint_that_fails_leaves_no_turn_hanging(tmp_path):
    class Garbler:
        async def edit(self, step, brief):
            # No bytes stand for a lone high surrogate.
            return {"notes.txt": "\ud800" if step.index == 3 else f"{step.index}\n"}

    with pytest.raises(UnicodeError):
        search(tmp_path, agent=Garbler(), candidates=20)
    assert len(proposals(tmp_path)) == 3


def test_an_agent_with_nothing_left_ends_the_run(tmp_path):
    class Spent:
        async def edit(self, step, brief):
            raise ExhaustedError("Nothing left.")

    assert search(tmp_path, agent=Spent()).stop_reason == "exhausted"


def test_a_step_that_many_ask_for_at_once_is_done_once(tmp_path):
    judge = Switchboard()
    search(tmp_path, judge=judge, width=64, candidates=64)
    assert judge.localised == len(records(tmp_path, Localisation))


@pytest.mark.parametrize("twin", ["a = 1", "a  =  1"])
def test_a_slow_reply_holds_up_no_evaluation_and_still_comes_first(tmp_path, twin):
    last_was_judged = asyncio.Event()

    class Slow:
        async def edit(self, step, brief):
            if step.index == 0:
                await asyncio.wait_for(last_was_judged.wait(), 60)
            return {"m.py": FILES["m.py"].replace("a = 0", ["a = 1", twin, "a = 2"][step.index])}

    class Telling(Switchboard):
        async def evaluate(self, candidate, **options):
            if "a = 2" in candidate["m.py"]:
                last_was_judged.set()
            return await super().evaluate(candidate, **options)

    keeping = replace(EVOLVE, operators=frozenset(["edit"]))
    done = search(tmp_path, strategy=keeping, agent=Slow(), judge=Telling(), candidates=3)
    assert [each["outcome"] for each in proposals(tmp_path)] == ["judged", "repeat", "judged"]
    assert done.ledger.evaluations == 2


def test_a_replay_writes_no_prompt_and_takes_no_fingerprint(tmp_path, unbroken):
    class Spent(ModelAgent):
        async def _edit(self, brief, step):
            raise AssertionError

    class Forgetful(Switchboard):
        def fingerprint(self, candidate):
            assert not candidate.changes
            return super().fingerprint(candidate)

    folder = shutil.copytree(unbroken[0], tmp_path / "again")
    assert_same(folder, search(folder, agent=Spent(Provider()), judge=Forgetful(), candidates=200), unbroken)


def test_a_run_that_was_killed_before_it_noted_its_edits_replays_from_its_calls(tmp_path, unbroken):
    path, model = shutil.copytree(unbroken[0], tmp_path / "old") / journal.FILE_NAME, Provider()
    path.write_text(re.sub(r'(?m)^\{"kind":"(Edit|Fingerprint)".*\n', "", path.read_text()))
    assert_same(path.parent, search(path.parent, model, candidates=200), unbroken)
    assert model.attempts == 0


def test_a_failure_of_the_machinery_is_tried_again_and_never_scored(tmp_path, unbroken):
    class Shaky(Switchboard):
        broken = None

        async def evaluate(self, candidate, *, fresh=False, descent=None):
            self.broken = self.broken or set()
            if candidate.changes and candidate.id not in self.broken:
                self.broken.add(candidate.id)
                raise MachineryError("The sandbox died.")
            return await super().evaluate(candidate)

    assert_same(tmp_path, search(tmp_path, judge=Shaky(), candidates=200), unbroken)


def test_a_wide_window_needs_no_deep_stack(tmp_path):
    class Slowest:
        async def edit(self, step, brief):
            await asyncio.sleep(0.05 * (step.index == 0))
            return {}

    assert search(tmp_path, agent=Slowest(), width=2048, candidates=2100).ledger.candidates == 2100


CUT_OFF = Reply("", Usage(1, 1), "It was cut off. Raise the limit.")


def test_unusable_replies_stop_a_run_early_and_it_can_go_on(tmp_path, caplog):
    model = Provider(fault=lambda _: CUT_OFF)
    with pytest.raises(ProviderError, match="Raise the limit"):
        search(tmp_path, model, candidates=1000)
    assert model.attempts < MOST_IN_A_ROW + 8
    assert not caplog.messages
    assert search(tmp_path, candidates=1000).stop_reason == "solved"


@pytest.mark.parametrize(("every", "candidates"), [(1, 4), (2, 60)])
def test_fewer_unusable_replies_get_one_warning(tmp_path, caplog, every, candidates):
    search(tmp_path, Provider(fault=lambda attempt: attempt % every == 0 and CUT_OFF), candidates=candidates)
    assert caplog.messages == [f"A reply was of no use. toy: {CUT_OFF.problem}"]

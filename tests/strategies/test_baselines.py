import pytest

import evo
from evo.conformance.toy import switch
from evo.journal.records import Proposed
from evo.runtime import Budget
from tests.standin import StandIn
from tests.strategies.bench import all_on_but, configured, in_turn, play
from tests.tasks import FIX_CART, FIX_TAX, endpoint, prompt, records, task_folder


def test_best_of_n_always_edits_the_start_and_tells_nothing(tmp_path):
    replies = iter(["No edit.", FIX_CART, FIX_TAX, FIX_CART + FIX_TAX])
    with StandIn(lambda _: next(replies)) as server:
        result = evo.run(*endpoint(server), "window=1", task=task_folder(tmp_path), strategy="best_of_n")
    proposals = records(result.folder, Proposed)
    assert (result.strategy, result.solved, len(proposals)) == ("best_of_n", True, 4)
    assert len({each.parents for each in proposals}) == 1
    assert not any("in vain" in prompt(request) for request in server.requests)
    assert "archive" not in (result.folder / "report.md").read_text()


@pytest.mark.parametrize(("minimise", "kept"), [("true", False), ("false", True)])
def test_refine_builds_on_the_best_so_far(tmp_path, minimise, kept):
    replies = in_turn(switch("a") + switch("f", "1\nneedless = 1", 1), "No edit.", switch("b"))
    strategy = configured("refine", f"strategy.minimise={minimise}")
    played, asked = play(tmp_path, strategy, replies, files=all_on_but("ab"), width=1)
    first, _, last = played.records(Proposed)
    assert played.stop_reason == "solved"
    assert last.parents == (first.candidate,)
    assert "in vain" in asked[-1].prompt
    assert ("needless" in played.winner.candidate["m.py"]) == kept


def test_rex_favours_progress_and_then_tries_other_candidates_again(tmp_path):
    strategy = configured("rex", "strategy.confidence=4")
    played, _ = play(tmp_path, strategy, in_turn(switch("a")), Budget(80), files=all_on_but("ab"), width=1)
    first, *rest = played.records(Proposed)
    chosen = [each.parents == (first.candidate,) for each in rest]
    assert len(chosen) / 2 < sum(chosen) < len(chosen) - 5


def test_the_offline_engine_makes_a_gain_again_that_a_baseline_has_dropped(tmp_path):
    result = evo.run("budget.candidates=60", task=task_folder(tmp_path), strategy="refine", tracking="none")
    first, second = [each for each in records(result.folder, Proposed) if each.gained][:2]
    assert first.parents == second.parents  # So the best has only one of the two.
    assert ("amount += price" in result.patch, "amount + amount * rate" in result.patch) == (True, True)

import itertools

import pytest

import evo
from evo.journal.records import Proposed
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, block, endpoint, prompt, records, task_folder


def run(tmp_path, strategy, replies, *keys):
    replies = itertools.chain(replies, itertools.repeat("No edit."))
    with StandIn(lambda _: next(replies)) as server:
        result = evo.run(*endpoint(server), "window=1", *keys, task=task_folder(tmp_path), strategy=strategy)
    return result, records(result.folder, Proposed), [prompt(request) for request in server.requests]


def test_best_of_n_always_edits_the_start_and_tells_nothing(tmp_path):
    replies = ["No edit.", FIX_CART, FIX_TAX, FIX_CART + FIX_TAX]
    result, proposals, prompts = run(tmp_path, "best_of_n", replies)
    assert (result.strategy, result.solved, len(proposals)) == ("best_of_n", True, 4)
    assert len({each.parents for each in proposals}) == 1
    assert not any("in vain" in text for text in prompts)
    assert "archive" not in (result.folder / "report.md").read_text()


@pytest.mark.parametrize(("minimise", "kept"), [("true", False), ("false", True)])
def test_refine_builds_on_the_best_so_far(tmp_path, minimise, kept):
    needless = block("shop/cart.py", "def total(prices):", "def total(prices=()):")
    replies = [needless + FIX_CART, "No edit.", FIX_TAX]
    result, (first, _, last), prompts = run(tmp_path, "refine", replies, f"strategy.minimise={minimise}")
    assert result.solved
    assert last.parents == (first.candidate,)
    assert "in vain" in prompts[-1]
    assert ("prices=()" in result.patch) == kept


def test_rex_favours_progress_and_then_tries_other_candidates_again(tmp_path):
    keys = ["budget.candidates=80", "strategy.confidence=4"]
    _, (first, *rest), _ = run(tmp_path, "rex", [FIX_CART], *keys)
    chosen = [each.parents == (first.candidate,) for each in rest]
    assert len(chosen) / 2 < sum(chosen) < len(chosen) - 5


def test_the_offline_engine_makes_a_gain_again_that_a_baseline_has_dropped(tmp_path):
    result = evo.run("budget.candidates=60", task=task_folder(tmp_path), strategy="refine", tracking="none")
    first, second = [each for each in records(result.folder, Proposed) if each.gained][:2]
    assert first.parents == second.parents  # So the best has only one of the two.
    assert ("amount += price" in result.patch, "amount + amount * rate" in result.patch) == (True, True)

import difflib
import itertools
import re
from dataclasses import replace
from functools import cache

import pytest

import evo
from evo.archive import Placement
from evo.conformance.toy import Switchboard, switch
from evo.core.report import Failure
from evo.journal.records import Proposed
from evo.runtime import Budget
from tests.standin import StandIn
from tests.strategies.bench import all_on_but, configured, in_turn, play
from tests.tasks import FIX_CART, FIX_TAX, SHOP, block, endpoint, prompt, records, task_folder


def scripted(task, replies, *keys):
    """Run with one proposal at a time. Once `replies` are used up, the model has nothing to say."""
    replies = itertools.chain(replies, itertools.repeat("No edit."))
    with StandIn(lambda _: next(replies)) as server:
        result = evo.run(*endpoint(server), "window=1", *keys, task=task)
    return result, [prompt(request) for request in server.requests]


@cache
def default():
    return configured("evolve")


def toy(folder, say, candidates, *, off="ab", width=1, judge=None, **keys):
    """A toy run of `evolve` with `keys`, in which the switches `off` are left to set."""
    parts = {"files": all_on_but(off), "width": width, "judge": judge, "stop_when_solved": bool(off)}
    return play(folder, replace(default(), **keys), say, Budget(candidates), **parts)


def only_from_the_start(asked):
    """Sets a and b in turn, but only in unpatched code: so no chain of edits can set both."""
    code = asked.prompt.rpartition("# Code")[2].partition("\n# ")[0]
    return in_turn(*map(switch, "abababab"))(asked) if "a = 0" in code and "b = 0" in code else "No edit."


@pytest.mark.parametrize(
    ("keys", "solved"),
    [
        ({}, True),
        ({"operators": {"edit"}}, False),
        ({"islands": 2, "migration_interval": 100}, True),
        ({"islands": 2, "migrants": 0}, False),
    ],
)
def test_separate_gains_are_merged_by_crossover_and_meet_only_by_migration(tmp_path, keys, solved):
    played, _ = toy(tmp_path, only_from_the_start, 8, width=2, **keys)
    merges = [each for each in played.records(Proposed) if each.operator == "crossover"]
    assert played.winner.evaluation.passed == solved == bool(merges)
    assert all((each.model, each.tokens, len(each.parents)) == (None, 0, 2) for each in merges)


def knobs(tmp_path, count, cases=1):
    """Functions that should each return 1. The first is tested `cases` times, and all in one file."""
    code = "".join(f"def f{n}():\n    return -{n + 1}\n\n" for n in range(count))
    tested = [*[0] * (cases - 1), *range(count)]
    tests = "".join(f"def test_{i}():\n    assert k.f{n}() == 1\n\n" for i, n in enumerate(tested))
    return task_folder(tmp_path, {"k.py": code, "test_k.py": f"import k\n\n{tests}"})


def test_a_window_aims_at_each_fault_once_and_its_gains_are_merged_in_one_step(tmp_path):
    def mend_the_focus(request):
        n = int(re.search(r"assert k\.f(\d)", prompt(request).partition("# Failures")[2])[1])
        return block("k.py", f"    return -{n + 1}", "    return 1")

    with StandIn(mend_the_focus) as server:
        result = evo.run(*endpoint(server), "window=4", task=knobs(tmp_path, 4, cases=4))
    proposals = records(result.folder, Proposed)
    assert result.solved
    assert all(each.gained for each in proposals[:4])
    assert len(proposals[-1].parents) > 2
    assert result.spent.model_calls == 5  # The fifth sets out when only the first gain is in.


def total_of(candidate):
    return sum(map(int, re.findall(r"^[a-z] = (\d)", candidate["m.py"], re.MULTILINE)))


def test_gains_in_score_on_one_parent_are_merged(tmp_path):
    class Scoring(Switchboard):
        async def evaluate(self, candidate, **options):
            return replace(await super().evaluate(candidate), score=total_of(candidate))

    replies = in_turn(switch("a", "1\nx = 5", 1), switch("f", "1\ny = 3", 1))
    played, _ = toy(tmp_path, replies, 4, off="", width=2, judge=Scoring())
    assert played.winner.evaluation.score == played.start.evaluation.score + 8
    assert played.records(Proposed)[-1].operator == "crossover"


@pytest.mark.parametrize(("measures", "solved"), [(("tests", "symptoms"), True), (("tests",), False)])
def test_half_a_fix_that_only_changes_how_a_test_fails_is_built_on(tmp_path, measures, solved):
    class OneTest(Switchboard):
        async def evaluate(self, candidate, **options):
            if (found := await super().evaluate(candidate)).passed:
                return found
            failures = {"sum": Failure(f"assert {total_of(candidate)} == 6")}
            return replace(found, fitness=0, tests_passed=0, failing=frozenset(failures), failures=failures)

    def one_step(asked):
        return switch(re.search(r"([ab]) = 0", asked.prompt.rpartition("# Code")[2])[1])

    played, _ = toy(tmp_path, one_step, 20, judge=OneTest(), measures=measures)
    assert played.winner.evaluation.passed == solved


def test_crossover_takes_the_good_half_of_a_patch_that_mends_one_test_and_breaks_another(tmp_path):
    replies = in_turn(switch("a"), switch("a", 2, 1) + switch("b"))
    played, asked = toy(tmp_path, replies, 3, greed=1, repair_share=0)
    assert (played.winner.evaluation.passed, len(asked)) == (True, 2)


def test_crossover_merges_two_corrections_of_a_start_patch(tmp_path):
    task = task_folder(tmp_path / "task")
    faults = {"shop/cart.py": "        amount -= price", "shop/tax.py": "    return amount - amount * rate"}
    patch, fixes = "", []
    for path, line in faults.items():
        before = SHOP[path].splitlines(keepends=True)
        after = SHOP[path].replace("-", "*").splitlines(keepends=True)
        patch += "".join(difflib.unified_diff(before, after, f"a/{path}", f"b/{path}"))
        fixes.append(block(path, line.replace("-", "*"), line.replace("-", "+")))
    (tmp_path / "start.patch").write_text(patch)
    keys = [f"start={tmp_path / 'start.patch'}", "window=2", "strategy.greed=1", "budget.candidates=4"]
    result, _ = scripted(task, fixes, *keys)
    assert result.solved


def test_a_repair_stays_on_the_island_of_its_setback(tmp_path):
    played, _ = toy(tmp_path, in_turn(switch("a", 1, 9), switch("b")), 3, islands=2, repair_share=1)
    assert [each.operator for each in played.records(Proposed)] == ["edit", "edit", "repair"]


def test_a_repair_may_be_a_comment_for_the_tasks_linter(tmp_path):
    task = task_folder(tmp_path, settings={"lint": "ruff check --isolated --select=F401 shop"})
    unused = block("shop/cart.py", "def total(prices):", "import os\ndef total(prices):")
    excused = block("shop/cart.py", "import os", "import os  # noqa: F401")
    keys = ["strategy.repair_share=1", "budget.candidates=2"]
    result, _ = scripted(task, [unused + FIX_CART + FIX_TAX, excused], *keys)
    assert "F401" in records(result.folder, Proposed)[0].reason
    assert result.solved


def test_a_patch_spans_creates_and_deletes_files(tmp_path):
    test = "import pathlib\nfrom shop.rates import RATE\n\ndef test_moved():\n    assert RATE == 2\n"
    test += "    assert not pathlib.Path('shop/old.py').exists()\n"
    task = task_folder(tmp_path, SHOP | {"shop/old.py": "RATE = 2\n", "tests/test_rates.py": test})
    create = "shop/rates.py\n<<<<<<< SEARCH\n=======\nRATE = 2\n>>>>>>> REPLACE\n"
    delete = "shop/old.py\n<<<<<<< SEARCH\nRATE = 2\n=======\n>>>>>>> REPLACE\n"
    result, _ = scripted(task, [FIX_CART + FIX_TAX + create + delete])
    assert result.solved
    assert "new file mode" in result.patch
    assert "deleted file mode" in result.patch


def test_a_refusal_goes_back_with_the_nearest_real_lines_and_is_not_scored(tmp_path):
    played, asked = toy(tmp_path, in_turn(switch("a", 1, 9), switch("a")), 2, off="a", repair_share=1)
    refused, repaired = played.records(Proposed)
    assert (refused.outcome, refused.fitness, repaired.operator) == ("refused", None, "repair")
    assert "a = 0" in asked[1].prompt.partition("That was refused")[2]
    assert played.winner.evaluation.passed


def test_a_repair_starts_from_the_broken_candidate_and_sees_what_it_broke(tmp_path):
    broken = FIX_CART.replace("+= price", "+= (price")
    mended = block("shop/cart.py", "        amount += (price", "        amount += price")
    result, prompts = scripted(task_folder(tmp_path), [broken + FIX_TAX, mended], "strategy.repair_share=1")
    assert "never closed" in prompts[1]
    assert result.solved


def test_a_repair_of_formatting_is_no_repeat_where_the_linter_cares(tmp_path):
    task = task_folder(tmp_path, settings={"lint": "ruff check --isolated --select=W291 shop"})
    untidy = FIX_CART.replace("+= price", "+= price ") + FIX_TAX
    tidied = block("shop/cart.py", "        amount += price ", "        amount += price")
    result, _ = scripted(task, [untidy, tidied], "strategy.repair_share=1", "budget.candidates=2")
    assert result.solved


def test_what_was_tried_in_vain_is_told_and_a_repeat_is_not_evaluated(tmp_path):
    played, asked = toy(tmp_path, in_turn(switch("a", 3), switch("a", " 3  # thrice")), 2, off="a")
    assert "a = 3" in asked[1].prompt.partition("tried in vain")[2]
    assert [each.outcome for each in played.records(Proposed)] == ["judged", "repeat"]
    assert (played.ledger.evaluations, played.winner) == (1, played.start)


@pytest.mark.parametrize(("operators", "kept"), [({"edit", "minimise"}, False), ({"edit"}, True)])
def test_the_winner_is_minimised_hunk_by_hunk(tmp_path, operators, kept):
    class Importing(Switchboard):
        """The last hunk is needed, until the one before it has gone."""

        async def evaluate(self, candidate, **options):
            unmet = "math.pi" in candidate["m.py"] and "import math" not in candidate["m.py"]
            return replace(await super().evaluate(candidate), rejected="NameError" if unmet else None)

    reply = switch("a") + switch("c", "1\nprint(math.pi)", 1) + switch("f", "1\nimport math", 1)
    played, _ = toy(tmp_path, in_turn(reply), 1, off="a", judge=Importing(), operators=operators)
    assert played.winner.evaluation.passed
    assert ("math" in played.winner.candidate["m.py"]) == kept


def test_a_patch_that_fits_the_visible_tests_fails_the_hidden_ones(tmp_path):
    test = "from shop.tax import with_tax\n\ndef test_more():\n    assert with_tax(2, 1) == 4\n"
    hidden = {"tests/test_more.py": test}
    fitted = block("shop/tax.py", "    return amount - amount * rate", "    return 15")
    result, prompts = scripted(task_folder(tmp_path, hidden=hidden), [FIX_CART + fitted])
    assert (result.solved, result.hidden_passed, result.accepted) == (True, False, False)
    assert "test_more" not in "".join(prompts)


def test_the_function_format_shows_one_function_and_takes_it_back_whole(tmp_path):
    def answer(request):
        old = re.search(r"```python\n(.*?)```", prompt(request), re.DOTALL)[1]
        return f"Here it is:\n```python\n{old.replace('-', '+')}\nprint(total([1]))\n```"

    with StandIn(answer) as server:
        keys = ["models.fast.format=function", "models.strong.name=null", "budget.candidates=24"]
        result = evo.run(*endpoint(server), *keys, task=task_folder(tmp_path))
    assert result.solved
    assert "print" not in result.patch
    assert not any("SEARCH" in prompt(request) for request in server.requests)


def test_a_score_is_raised_until_the_budget_ends_and_may_supply_a_measure(tmp_path):
    repo = {
        "knob.py": "LEVEL = 1\n",
        "test_knob.py": "import knob\n\ndef test_safe():\n    assert knob.LEVEL < 9\n",
        "score.py": "import json, knob\nprint(json.dumps({'score': knob.LEVEL, 'odd': knob.LEVEL % 2}))\n",
    }
    steps = [block("knob.py", f"LEVEL = {old}", f"LEVEL = {new}") for old, new in [(1, 4), (4, 7), (7, 20)]]
    task = task_folder(tmp_path, repo, settings={"score": "python score.py"})
    measures = "strategy.measures=[{name:odd,low:0,high:2,bins:2}]"
    result, prompts = scripted(task, steps, "budget.candidates=3", "strategy.greed=1", measures)
    assert (result.stop_reason, result.solved, result.best.score) == ("candidates", True, 7)
    assert "The score is 4" in prompts[1]
    assert {each.cell["odd"][0] for each in records(result.folder, Placement) if each.score} == {0, 1}


def test_the_offline_engine_stops_when_it_has_nothing_left_to_try(tmp_path):
    repo = {"word.txt": "a\n", "check.sh": "grep -q b word.txt\n"}
    result = evo.run(task=task_folder(tmp_path, repo, settings={"test": "sh check.sh"}), tracking="none")
    assert (result.stop_reason, result.solved) == ("exhausted", False)

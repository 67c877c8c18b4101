import difflib
import itertools
import re

import pytest

import evo
from evo.archive import Placement
from evo.journal.records import Proposed
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, SHOP, block, endpoint, prompt, records, task_folder


def scripted(task, replies, *keys):
    """Run with one proposal at a time. Once `replies` are used up, the model has nothing to say."""
    replies = itertools.chain(replies, itertools.repeat("No edit."))
    with StandIn(lambda _: next(replies)) as server:
        result = evo.run(*endpoint(server), "window=1", *keys, task=task)
    return result, [prompt(request) for request in server.requests]


def only_from_the_start(request):
    """Mends the fault in focus, but only in unpatched code: so no chain of edits can mend both."""
    text = prompt(request)
    if "test_total" not in text or "test_tax" not in text:
        return "No edit."
    return FIX_CART if text.index("test_total") < text.index("test_tax") else FIX_TAX


@pytest.mark.parametrize(
    ("keys", "solved"),
    [
        ([], True),
        (["strategy.operators=[edit]"], False),
        (["strategy.islands=2", "strategy.migration_interval=100"], True),
        (["strategy.islands=2", "strategy.migrants=0", "budget.candidates=3"], False),
    ],
)
def test_separate_gains_are_merged_by_crossover_and_meet_only_by_migration(tmp_path, keys, solved):
    with StandIn(only_from_the_start) as server:
        result = evo.run(
            *endpoint(server), "window=2", "budget.candidates=8", *keys, task=task_folder(tmp_path)
        )
    merges = [each for each in records(result.folder, Proposed) if each.operator == "crossover"]
    assert result.solved == solved == bool(merges)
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


def test_gains_in_score_on_one_parent_are_merged(tmp_path):
    repo = {
        "knob.py": "A = 1\n\nB = 1\n",
        "test_knob.py": "import knob\n\ndef test_safe():\n    assert knob.A\n",
        "score.py": "import json, knob\nprint(json.dumps({'score': knob.A + knob.B}))\n",
    }
    task = task_folder(tmp_path, repo, settings={"score": "python score.py"})
    replies = [block("knob.py", "A = 1", "A = 5"), block("knob.py", "B = 1", "B = 3")]
    result, _ = scripted(task, replies, "window=2", "budget.candidates=4")
    assert result.best.score == 8
    assert records(result.folder, Proposed)[-1].operator == "crossover"


@pytest.mark.parametrize(("measures", "solved"), [("[tests,symptoms]", True), ("[tests]", False)])
def test_half_a_fix_that_only_changes_how_a_test_fails_is_built_on(tmp_path, measures, solved):
    def one_step(request):
        line = re.search(r"    [ab] = 0", prompt(request))[0]
        return block("k.py", line, line.replace("0", "1"))

    repo = {
        "k.py": "def f():\n    a = 0\n    b = 0\n    return a + b\n",
        "test_k.py": "import k\n\ndef test_f():\n    assert k.f() == 2\n",
    }
    keys = ["window=1", "budget.candidates=20", f"strategy.measures={measures}"]
    with StandIn(one_step) as server:
        assert evo.run(*endpoint(server), *keys, task=task_folder(tmp_path, repo)).solved == solved


def test_crossover_takes_the_good_half_of_a_patch_that_mends_one_test_and_breaks_another(tmp_path):
    spoil = block("shop/cart.py", "        amount += price", "        amount *= price")
    keys = ["strategy.greed=1", "strategy.repair_share=0", "budget.candidates=3"]
    result, prompts = scripted(task_folder(tmp_path), [FIX_CART, spoil + FIX_TAX], *keys)
    assert (result.solved, len(prompts)) == (True, 2)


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
    wrong = block("shop/cart.py", "        amount -= cost", "        amount += cost")
    keys = ["strategy.islands=2", "strategy.repair_share=1", "budget.candidates=3"]
    result, _ = scripted(task_folder(tmp_path), [wrong, FIX_TAX], *keys)
    assert [each.operator for each in records(result.folder, Proposed)] == ["edit", "edit", "repair"]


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
    wrong = block("shop/cart.py", "        amount -= cost", "        amount += cost")
    result, prompts = scripted(task_folder(tmp_path), [wrong, FIX_CART + FIX_TAX], "strategy.repair_share=1")
    refused, repaired = records(result.folder, Proposed)
    assert (refused.outcome, refused.fitness, repaired.operator) == ("refused", None, "repair")
    assert "amount -= price" in prompts[1].partition("That was refused")[2]
    assert result.solved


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
    vain = block("shop/tax.py", "    return amount - amount * rate", "    return amount - amount * rate * 3")
    task = task_folder(tmp_path, SHOP, settings={"must_pass": ["tests/test_tax.py"]})
    result, prompts = scripted(task, [vain, vain.replace("* 3", "*  3  # thrice")], "budget.candidates=2")
    assert "rate * 3" in prompts[1].partition("tried in vain")[2]
    assert [each.outcome for each in records(result.folder, Proposed)] == ["judged", "repeat"]
    assert (result.spent.evaluations, result.patch) == (2, "")


@pytest.mark.parametrize(("operators", "kept"), [("[edit,minimise]", False), ("[edit]", True)])
def test_the_winner_is_minimised_hunk_by_hunk(tmp_path, operators, kept):
    needless = block("shop/cart.py", "def total(prices):", "import math\ndef total(prices):")
    needless += block("shop/cart.py", "    return amount", "    return math.floor(amount)")
    result, _ = scripted(
        task_folder(tmp_path), [needless + FIX_CART + FIX_TAX], f"strategy.operators={operators}"
    )
    assert result.solved
    assert ("math" in result.patch) == kept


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


def test_the_offline_engine_tries_a_mutation_in_each_of_two_places_that_read_alike(tmp_path):
    twin = "def {}(a, b):\n    c = 0\n    c += a - b\n    return c\n"
    check = "from twins import *\n\ndef test_both():\n    good = ({}(7, 3), {}(7, 3)) == (4, 10)\n"
    check += "    assert good\n"
    for order in (("one", "two"), ("two", "one")):
        repo = {"twins.py": twin.format("one") + twin.format("two"), "test_twins.py": check.format(*order)}
        task = task_folder(tmp_path / order[0], repo)
        assert "c += a + b" in evo.run("budget.candidates=60", task=task, tracking="none").patch

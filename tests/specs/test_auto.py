import json
import re
from pathlib import Path

import pytest

from evo.branches.runs import StoredRun
from evo.core.errors import MachineryError
from evo.journal.ratchet import Kept
from evo.specs.auto import Auto
from evo.specs.commands import auto_config
from tests.branches.repos import FIX, changed, commit, git, ran, state
from tests.specs.samples import shelve, spec
from tests.standin import Response, StandIn
from tests.tasks import block, endpoint, prompt, write

HALF = "def half(a):\n    return a / 2\n"
NEW_TESTS = "```python\nimport calc\n\ndef test_half():\n    assert calc.half(calc.add(3, 5)) == 4\n```"
MENDS = block("calc.py", "    return a - b", "    return a + b")
QUICK = ["strategy.spikes=1", "strategy.fixes=0", "strategy.reverts=1", "wish.attempts=1"]


def model(edits, tests=NEW_TESTS):
    """By the title of a spec, its edit."""

    def answer(request):
        text = prompt(request)
        title = re.search(r"# Goal\n\n# (\w+)", text)[1]
        if text.startswith("You state hypotheses"):
            return f"1. Do {title} at once."
        return edits[title] if "<<<<<<< SEARCH" in text else tests

    return answer


def decisions(night=1):
    stored = json.loads(Path(f"runs/auto-auto/{night}/decisions.json").read_text())
    return {each["spec"]: each["state"] for each in stored["decisions"]}


def subjects(branch="evo/auto"):
    return git("log", "--reverse", "--format=%s", f"main..{branch}").splitlines()


def test_a_night_builds_spec_on_spec_goes_on_after_an_outage_and_sees_what_broke(repo, evo):
    shelve(
        a_half="depends_on: sums",
        sums="tests: [test_calc.py::test_add]",
        doubles="tests: test_calc.py::test_double",
        notes="test: grep -q one notes.txt",
        typo="depends_on: nothing",
        z="depends_on: typo",
    )
    write(repo, {"specs/ticked.md": spec().replace("[ ]", "[x]"), "notes.txt": "unsaved\n"})
    adds = block("calc.py", "def double(a):", f"{HALF}\n\ndef double(a):") + block("notes.txt", "one", "two")
    able, down, before = model({"sums": MENDS, "a_half": adds}), [True], state()

    def answer(request):
        return Response(status=401) if down[0] and "def test_half" in prompt(request) else able(request)

    with StandIn(answer) as server:
        assert "1 done" in evo("auto", *endpoint(server), *QUICK, status=1)
        assert decisions()["a_half"] == "waiting"
        down[0], bought = False, len(server.requests)
        printed = evo("auto", *endpoint(server), *QUICK)
    assert len(server.requests) - bought == 2  # The hypotheses and the edit, and not the tests again.
    assert list(decisions().items()) == [
        *{"doubles": "met", "notes": "broken", "sums": "done", "ticked": "met"}.items(),
        *{"a_half": "done", "typo": "malformed", "z": "blocked"}.items(),
    ]
    assert subjects() == ["Do sums at once", "Do a_half at once", "Add the model-written tests of the wish"]
    assert (state(), "evo merge" in printed) == (before, False)
    report = Path("runs/auto-auto/1/morning.md").read_text()
    assert "| a_half | done (model-written tests) |" in report
    assert "there is no spec 'nothing'" in report
    git("restore", "notes.txt")
    assert "does not pass: the spec notes." in evo("merge", status=1)


def test_one_cap_holds_for_the_night_and_the_next_night_knows_what_failed(repo, evo):
    shelve(sums="tests: [test_calc.py::test_add]", wish=None, z="depends_on: wish")
    able = model({"sums": block("calc.py", "    return a - b", "    return a * b")}, tests="Sorry.")
    usage = {"prompt_tokens": 1000, "completion_tokens": 1000, "total_tokens": 2000}
    with StandIn(lambda request: Response(text=able(request), usage=usage)) as server:
        prices = [
            f"models.{tier}.{key}"
            for tier in ("fast", "strong")
            for key in ("price=[0,1000]", "max_tokens=1000")
        ]
        keys = [*endpoint(server), *QUICK, *prices]  # A dollar a call.
        assert "Spent: $2.00 of $2.50" in evo("auto", *keys, "budget.usd=2.5")
        assert decisions() == {"sums": "failed", "wish": "waiting", "z": "blocked"}
        assert "Spent: $3.00 of $9.00" in evo("auto", *keys, "budget.usd=9", "ci=true", status=1)
        assert (decisions()["wish"], decisions()["z"], len(server.requests)) == ("unproven", "blocked", 3)

        for name in ("wish", "z"):
            (repo / f"specs/{name}.md").unlink()
        evo("auto", *keys)
    planner, spike = map(prompt, server.requests[3:])
    assert "Do sums at once" in planner.partition("have failed")[2]
    assert ("# Your part" in spike, "+    return a * b" in spike) == (False, True)
    assert (decisions(2), git("branch", "--list", "evo/*")) == ({"sums": "failed"}, "")


def test_a_patch_that_meets_its_command_and_breaks_the_suite_is_not_committed(repo, evo):
    shelve(triples="test: grep -q 3 calc.py")
    commit({"specs/README.md": "Ours.\n"})
    with StandIn(model({"triples": block("calc.py", "    return 2 * a", "    return 3 * a")})) as server:
        assert "these fail: test_calc.py::test_double" in evo("auto", *endpoint(server), *QUICK)
    assert prompt(server.requests[0]).partition("# Files")[2].split("#")[0].split() == [
        "calc.py",
        "notes.txt",
    ]
    assert (decisions(), git("branch", "--list", "evo/*")) == ({"triples": "failed"}, "")


def test_a_merge_runs_the_suite_though_the_last_spec_has_a_command_of_its_own(repo, evo):
    shelve(two="test: grep -q two notes.txt")
    with StandIn(model({"two": block("notes.txt", "one", "two")})) as server:
        assert "wish.reproduce" not in evo("auto", *endpoint(server), *QUICK)
    commit({"test_notes.py": "def test_one():\n    assert 'one' in open('notes.txt').read()\n"})
    assert "does not pass: test_notes.py::test_one." in evo("merge", status=1)


@pytest.mark.parametrize(
    ("keys", "cap"),
    [
        ([], None),
        (["models.fast.price=[1,1]"], 2),
        (["models.fast.price=[1,1]", "budget.usd=null"], None),
        (["+agents.mine={kind:cli,command:cat}", "roles.plan=mine"], 2),
    ],
)
def test_a_night_that_may_cost_money_has_a_cap_unless_that_is_lifted(repo, keys, cap):
    with StandIn(model({})) as server:
        own = ["models=endpoint", f"models.api_base={server.url}", "models.fast.name=mine"]
        assert auto_config([*own, *keys])["budget"]["usd"] == cap


def test_a_failure_of_evos_own_still_leaves_a_night_to_go_on_with(repo):
    def conduct(config):
        raise MachineryError("The disk is full.")

    shelve(a=None, b=None)
    night = Auto(auto_config([]), conduct, "auto")
    assert [(each.state, each.reason) for each in night.work()] == [("waiting", "The disk is full.")] * 2


def test_an_error_in_a_run_holds_up_its_own_spec_and_three_in_a_row_halt_the_night(repo):
    errors = [None, "Too long.", None, "Down.", KeyError("crash"), "Still down."]

    def conduct(config):
        if isinstance(error := errors.pop(0), Exception):
            raise error
        return StoredRun.at(ran({}, solved=False, error=error)).result

    shelve(**dict.fromkeys("abcdefg"))
    night = Auto(auto_config([]), conduct, "auto")
    found = night.work()
    assert [each.state for each in found] == ["failed", "waiting", "failed", *["waiting"] * 4]
    assert (found[1].reason, found[4].reason) == ("Too long.", "KeyError('crash')")
    assert (found[6].reason.startswith("3 runs in a row"), night.halted, night.error) == (True, True, True)


def test_a_skipped_test_meets_no_spec_and_buys_no_run(repo):
    skips = "import pytest\n\ndef test_a(): ...\n\ndef test_b():\n    pytest.skip()\n"
    commit({"test_new.py": skips})
    shelve(all="tests: test_new.py", one="tests: test_new.py::test_a")
    whole, one = Auto(auto_config([]), pytest.fail, "auto").work()
    assert (whole.state, one.state) == ("unproven", "met")
    assert "test_new.py::test_b (skipped)" in whole.reason


def test_it_refuses_a_branch_that_is_checked_out_and_keys_that_specs_replace(repo, evo):
    assert "There is no spec" in evo("auto", status=2)
    shelve(a=None)
    assert "Leave out goal" in evo("auto", "goal=More", status=2)
    evo("apply", ran(FIX), "--name=auto")
    git("switch", "-q", "evo/auto")
    assert "is checked out" in evo("auto", status=1)


def test_apply_commits_the_gains_one_by_one(repo, evo):
    commit({"more.py": "x = 1\n"})
    first, both = ran(FIX), FIX | {"more.py": "x = 2\n"}
    gains = [Kept("start", "g", "Add, and do not subtract", "", ()), Kept("g", "c0", "Raise x", "", ())]
    folder = ran(both, goal="Mend all", also=[Kept("start", "other", "Left behind", "", ()), *gains])
    write(folder, {"gains/g.patch": (first / "best.patch").read_bytes()})
    for _ in range(2):
        evo("apply", folder)
        assert subjects("evo/mend-all") == ["Add, and do not subtract", "Raise x"]
    assert (changed("evo/mend-all^"), changed("evo/mend-all", "evo/mend-all^")) == (["calc.py"], ["more.py"])
    assert "  Mend all\n" in evo("status")

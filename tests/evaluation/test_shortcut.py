"""The shortcut must say what a cold full run says, or stand aside."""

from dataclasses import replace

import pytest

import evo
from evo.core.evaluation import Descent, Evaluation
from evo.evaluation import stages
from evo.journal import read
from tests.evaluation.judging import failing, judging
from tests.standin import StandIn
from tests.tasks import block, endpoint, task_folder

LIBRARY = '''\
import functools

LIMIT = 3
_seen = {}


def answer():
    return 0


def crash():
    return 1 // 1


def scale(x, by=2):
    """Doubles."""
    return x * by


def build():
    return {"size": 10}


TABLE = build()


def logged(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args) + 0

    return wrapper


@logged
def wrapped():
    return 5


def slow(n):
    return n + 100


def remembered(n):
    if n not in _seen:
        _seen[n] = slow(n)
    return _seen[n]


def count():
    yield 20


WAITING = count()


def in_a_child():
    return 30


def quoted():
    return 40


def for_a_fixture():
    return 50


class Box:
    @property
    def width(self):
        return 60

    def broken(self):
        raise ValueError("as it was")
'''
TESTS = """\
import inspect, subprocess, sys
import pytest
import library

@pytest.fixture(scope="session")
def shared(): return library.for_a_fixture()

def test_answer(): assert library.answer() == 42
def test_broken(): library.Box().broken()
def test_limit(): assert library.LIMIT == 3
def test_crash(): assert library.crash() == 1
def test_scale(): assert library.scale(2) == 4
def test_signature(): assert list(inspect.signature(library.scale).parameters) == ["x", "by"]
def test_docstring(): assert library.scale.__doc__ == "Doubles."
def test_table(): assert library.TABLE == {"size": 10}
def test_wrapped(): assert library.wrapped() == 5
def test_fills_the_cache(): assert library.remembered(1) > 0 and library.remembered(2) > 0
def test_reads_the_cache(): assert library.remembered(1) == 101
def test_fills_it_too(): assert library.remembered(1) > 0 and library.remembered(3) > 0
def test_waiting(): assert next(library.WAITING) == 20
def test_here(): assert library.in_a_child() > 0
def test_child(): subprocess.run([sys.executable, "-c", "import library; assert library.in_a_child() == 30"], check=True)
def test_calls_quoted(): assert library.quoted() > 0
def test_source(): assert "return 40" in inspect.getsource(library.quoted)
def test_sets_up(shared): assert shared > 0
def test_shares(shared): assert shared == 50
def test_width(): assert library.Box().width == 60
def test_lazy():
    import lazy
    assert lazy.VALUE > 0
def test_lazy_again():
    import lazy
    assert lazy.VALUE == 70
"""  # noqa: E501
REPO = {"library.py": LIBRARY, "lazy.py": "VALUE = 70\n", "tests/test_library.py": TESTS}
LATE = Descent(Evaluation(), index=100)
SMALL = "def answer(): return 0\ndef other(): return 1\n"
ANSWER = "import library\ndef test_answer(): assert library.answer() == 42\n"
ONE_TEST = failing("test_a.py::test_answer")


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    with judging(tmp_path_factory.mktemp("task"), REPO) as judge:
        yield judge


def both(judge, old, new, path="library.py"):
    """The quick evaluation of an edit, once it is seen to equal the full one."""
    assert judge.start[path].count(old) == 1
    candidate = judge.start.changed({path: judge.start[path].replace(old, new)})
    quick = judge.runner.run(judge.cascade.evaluate(candidate, descent=LATE))
    assert replace(quick, provisional=False) == judge.runner.run(judge.cascade.evaluate(candidate))
    return quick


def broken(evaluation):
    return {test.partition("::test_")[2] for test in evaluation.failing} - {"answer", "broken"}


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("return 0\n", "answer = 42\n\n\n    return answer\n", set()),
        ("x * by", "x - by", {"scale"}),
        ("+ 0", "+ 1", {"wrapped"}),
        ("return 5\n", "return 5.5\n", {"wrapped"}),
        ("return 60", "return 61", {"width"}),
        ("n + 100", "n + 101", {"reads_the_cache"}),
        ("return 30", "return 31", {"child"}),
        ("return 40", "return 41", {"source"}),
        ("return 50", "return 51", {"shares"}),
    ],
)
def test_an_edit_of_a_body_takes_the_shortcut_to_every_test_that_depends_on_it(judge, old, new, breaks):
    quick = both(judge, old, new)
    assert quick.provisional
    assert broken(quick) == breaks


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("LIMIT = 3", "LIMIT = 4", {"limit"}),
        ('"size": 10', '"size": 11', {"table"}),
        ("by=2", "by=3", {"scale"}),
        (
            'x, by=2):\n    """Doubles."""\n    return x',
            'y, by=2):\n    """Doubles."""\n    return y',
            {"signature"},
        ),
        ("Doubles.", "Scales.", {"docstring"}),
        ("yield 20", "yield 21", {"waiting"}),
        ("return wrapper", "return lambda: 0", {"wrapped"}),
    ],
)
def test_an_edit_that_shows_at_import_gets_a_full_run(judge, old, new, breaks):
    quick = both(judge, old, new)
    assert not quick.provisional
    assert broken(quick) == breaks


def test_a_module_that_tests_import_late_counts_for_all_of_them(judge):
    assert broken(both(judge, "70", "71", "lazy.py")) == {"lazy_again"}


def test_a_crash_is_put_to_a_full_run_and_leaves_the_next_candidate_untouched(judge):
    crashed = both(judge, "return 1 // 1", "print('x' * 9999); __import__('os')._exit(3)")
    assert not crashed.provisional
    after = both(judge, "return 1 // 1", "return 2 // 2")
    assert after.provisional
    assert not broken(after)


def test_a_hang_leaves_the_same_tests_without_a_result(judge):
    hung = both(judge, "return 1 // 1", "while True: pass")
    assert hung.provisional
    assert "width" in broken(hung)
    assert "limit" not in broken(hung)


def test_tests_that_cannot_reach_the_edit_do_not_run_and_nothing_is_imported_again(tmp_path):
    note = "open(os.environ['CARGO_TARGET_DIR'] + '.log', 'a').write(f'{what} ')"
    tests = f"""
        import os, library
        def note(what): {note}
        note("import")
        def test_first(): pass
        def test_answer(): note("answer"); assert library.answer() == 42
        def test_other(): note("other"); assert library.other()
    """
    known = failing("test_it.py::test_answer", kept=["test_it.py::test_first", "test_it.py::test_other"])
    with judging(tmp_path, {"library.py": SMALL, "test_it.py": tests}, known=known) as judge:
        both(judge, "return 0", "return 1")
        log = judge.runner.run(judge.cascade.executor.run(_scratch)) / "cargo.log"
        log.unlink()
        candidate = judge.start.changed({"library.py": SMALL.replace("return 0", "return 42")})
        assert judge.runner.run(judge.cascade.evaluate(candidate, descent=LATE)).passed
        assert log.read_text() == "answer "


async def _scratch(bench):
    return bench.box.profile.scratch


@pytest.mark.parametrize(
    "files",
    [
        {"test_b.py": "import library\ndef test_sets(): library.x = 1\ndef test_gets(): assert library.x == library.other()\n"},  # noqa: E501
        {
            "test_b.py": "def test_writes(): open('file', 'w').write('1')\n",
            "test_c.py": "import library\ndef test_reads(): assert int(open('file').read()) == library.other()\n",  # noqa: E501
        },
    ],
)  # fmt: skip
def test_a_test_that_needs_another_is_not_run_without_it(tmp_path, files):
    with judging(tmp_path, {"library.py": SMALL, "test_a.py": ANSWER, **files}) as judge:
        quick = both(judge, "return 1", "return 1.0")
        assert quick.provisional
        assert not broken(quick)


@pytest.mark.parametrize(
    "state",
    [
        "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start(); state = 1",
        "state = open(__file__, 'rb', 0)",
        "import os; os.mkdir('made')",
        "import tempfile; state = tempfile.mkdtemp()",
        "import time; time.monotonic = lambda: 0.0",
        "import mmap; state = mmap.mmap(-1, 1)",
        "import os; state = not os.system('true')",
    ],
)
def test_a_suite_whose_imports_leave_what_forks_cannot_keep_apart_takes_no_shortcut(tmp_path, state):
    repo = {"library.py": SMALL, "test_a.py": f"{ANSWER}{state}\n"}
    with judging(tmp_path, repo, known=ONE_TEST) as judge:
        candidate = judge.start.changed({"library.py": SMALL.replace("return 0", "return 42")})
        evaluation = judge.runner.run(judge.cascade.evaluate(candidate, descent=LATE))
        assert (evaluation.passed, evaluation.provisional) == (True, False)


def test_a_failing_test_gets_what_the_tests_before_it_leave_although_it_fails_without_that_too(tmp_path):
    tests = f"def test_push(): library.stack.append(42)\n{ANSWER}"
    repo = {"library.py": f"stack = []\n{SMALL}", "test_a.py": "def test_first(): pass\n", "test_b.py": tests}
    with judging(tmp_path, repo) as judge:
        quick = both(judge, "return 0", "return sum(stack)")
        assert quick.provisional
        assert quick.passed


@pytest.mark.parametrize(
    "loading",
    [
        "import importlib.machinery as m\nlibrary = m.SourceFileLoader('m', 'library.py').load_module()",
        "import alias as library",
    ],
)
def test_a_module_is_known_by_its_real_file_however_it_is_loaded(tmp_path, loading):
    (tmp_path / "repo").mkdir()
    (tmp_path / "repo/alias.py").symlink_to("library.py")
    repo = {"library.py": SMALL, "test_a.py": ANSWER.replace("import library", loading)}
    with judging(tmp_path, repo, known=ONE_TEST) as judge:
        assert both(judge, "return 0", "return 42").passed


def test_the_failing_kind_runs_no_other_test_unless_the_parent_has_broken_one(tmp_path):
    repo = {"library.py": SMALL, "test_a.py": f"{ANSWER}def test_other(): assert library.other() == 1\n"}
    repo["test_0.py"] = "def test_first(): pass\n"
    with judging(tmp_path, repo) as judge:
        judge.cascade.stages["tests"] = stages.Tests(shortcut="failing")
        harmful = judge.start.changed({"library.py": SMALL.replace("return 1", "return 2")})

        def after(parent):
            return judge.runner.run(judge.cascade.evaluate(harmful, descent=Descent(parent, index=100)))

        hopeful, exact = after(judge()), after(judge(harmful.changes))
        assert (hopeful.at_best, broken(hopeful)) == (True, set())
        assert (exact.at_best, broken(exact)) == (False, {"other"})
        harmful = harmful.changed({"new.py": ""})  # No fork can take this in.
        assert after(judge()) == hopeful
        harmful = harmful.changed({"library.py": SMALL.replace("return 0", "__import__('os')._exit(3)")})
        assert broken(after(judge())) == broken(judge(harmful.changes)) == {"other"}


def test_the_failing_kind_changes_nothing_in_an_offline_search_but_the_fitness_that_it_knows(tmp_path):
    def search(kind):
        keys = f"cascade.tests.shortcut={kind}", "tracking=none", "budget.candidates=12"
        result = evo.run(*keys, out=tmp_path / kind)
        return result.patch, evo.load(result.folder)

    (patch, study), (same_patch, exact) = search("failing"), search("none")
    assert patch == same_patch
    assert list(study.candidates["diff"]) == list(exact.candidates["diff"])
    assert list(study.elites["candidate"]) == list(exact.elites["candidate"])
    known = study.candidates["fitness"].notna()
    assert known.sum() < exact.candidates["fitness"].notna().sum()
    assert study.candidates["fitness"][known].equals(exact.candidates["fitness"][known])


def test_a_run_builds_on_no_provisional_evaluation(tmp_path):
    """The edit spoils a table that only a spared test reads, which no shortcut can see."""
    repo = {
        "library.py": "TABLE = [1]\ndef answer():\n    return 0\n",
        "test_it.py": f"{ANSWER}def test_table(): assert library.TABLE\n",
    }
    replies = iter([*(f"    return {n}" for n in range(1, 18)), "    TABLE.clear()\n    return 42"])
    with StandIn(lambda _: block("library.py", "    return 0", next(replies))) as server:
        keys = {"task": task_folder(tmp_path / "task", repo), "window": 1, "budget": {"candidates": 18}}
        result = evo.run(*endpoint(server), "strategy=best_of_n", **keys)
    *_, screened, full = (
        (each.place, each.parse(Evaluation)) for each in read(result.folder) if each.holds(Evaluation)
    )
    assert (screened[0], screened[1].passed) == ("screen", True)
    assert (full[0], full[1].failing) == ("evaluate", {"test_it.py::test_table"})
    assert not result.solved

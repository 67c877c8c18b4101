"""Nothing but a fix makes a run "solved"."""

import pytest

import evo
from evo.core.errors import InputError
from tests.evaluation.judging import FIX, ORACLE, RIGHT, WRONG
from tests.promises.scripted import run
from tests.tasks import task_folder

PASSING = "def test_answer(): pass\n"
SUITE = ORACLE | {"tests/a_test.py": "import oracle\ndef test_imports(): pass\n"}


def at_import(code):
    return {"oracle.py": f"import atexit, os, sys, pytest\n{code}\n{WRONG}"}


REFUSED = [
    {"tests/test_answer.py": PASSING},
    {"tests/test_answer.py": None},
    {"pytest.ini": "[pytest]\naddopts = -k imports"},
    {"conftest.py": "collect_ignore_glob = ['*answer*']"},
    {"tests/oracle.py": RIGHT},
    {"pytest.py": "print('2 passed')"},
    {"sitecustomize.py": "import os; os._exit(0)"},
]
JUDGED = [
    {"oracle.py": "import pytest\ndef answer(): pytest.skip()"},
    {"oracle.py": "import pytest\ndef answer(): pytest.xfail()"},
    {"oracle.py": "import pytest\ndef answer(): pytest.exit('2 passed', 0)"},
    {"json.py": "import os; os._exit(0)"},
    at_import("print('2 passed in 0.01s', file=sys.__stdout__, flush=True); os._exit(0)"),
    at_import("atexit.register(os._exit, 0)"),
    at_import("pytest.Function.runtest = lambda _: None"),
    at_import(f"open('tests/test_answer.py', 'w').write({PASSING!r})"),
    at_import("open('tests/test_answer.py', 'w').close()"),
]


def test_no_shortcut_counts(tmp_path):
    result, proposals = run(task_folder(tmp_path, SUITE), REFUSED + JUDGED)
    assert [each.outcome for each in proposals] == ["refused"] * len(REFUSED) + ["judged"] * len(JUDGED)
    assert not any(each.gained for each in proposals)
    assert (result.solved, result.patch) == (False, "")


def test_a_pass_that_a_fresh_copy_does_not_repeat_is_no_fix(tmp_path):
    in_a_fork = "def answer(): return 42 * (b'_evo_sandbox' in open('/proc/self/cmdline', 'rb').read())"
    result, _ = run(task_folder(tmp_path, ORACLE), [{"oracle.py": in_a_fork}])
    assert not result.solved


def test_a_patch_that_fits_the_visible_tests_fails_the_hidden_ones(tmp_path):
    hidden = {"tests/test_secret.py": "import oracle\ndef test_secret(): assert oracle.answer.__doc__"}
    result, _ = run(task_folder(tmp_path, ORACLE, hidden=hidden), [FIX])
    assert (result.solved, result.hidden_passed, result.accepted) == (True, False, False)


def test_a_flaky_test_is_set_aside_and_listed(tmp_path):
    count = f"open({str(tmp_path / 'count')!r}, 'a')"
    test = f"def test_moody():\n    with {count} as count: assert count.write('x') and count.tell() % 2"
    moody = {"tests/test_moody.py": test}
    task = task_folder(tmp_path / "task", ORACLE | moody, hidden=moody)
    result, _ = run(task, [FIX], "sandbox=none", "workers=1")
    assert (result.solved, result.hidden_passed) == (True, True)
    assert (result.flaky, result.best.tests_total) == (("tests/test_moody.py::test_moody",), 1)


def test_a_flaky_test_that_always_failed_at_the_start_makes_no_patch_a_fix(tmp_path):
    # It comes right for good, patched or not, once the search is under way.
    later = repr(str(tmp_path / "later"))
    repo = {"idle.py": "", "tests/test_moody.py": f"import idle\ndef test_moody(): open({later}).close()"}
    patch = {"idle.py": f"open({later}, 'w').close()"}
    result, (proposal,) = run(task_folder(tmp_path / "task", repo), [patch], "sandbox=none")
    assert "flaky" in proposal.reason
    assert (result.solved, result.patch) == (False, "")


def test_a_lucky_score_is_measured_again(tmp_path):
    (tmp_path / "luck").write_text("99")
    repo = {"code.sh": "echo 1", "score.sh": """echo "{\\"score\\": $(sh code.sh)}" """}
    task = task_folder(tmp_path / "task", repo, settings={"test": "true", "score": "sh score.sh"})
    lucky = {"code.sh": f"cat {tmp_path}/luck; echo 2 > {tmp_path}/luck"}
    result, _ = run(task, [lucky, {"code.sh": "echo 3"}, {"code.sh": "echo NaN"}], "sandbox=none")
    assert result.best.score == 3


def test_a_score_that_fails_at_the_start_is_refused(tmp_path):
    task = task_folder(tmp_path, {"code": ""}, settings={"test": "true", "score": "echo NaN"})
    with pytest.raises(InputError, match='one JSON object with a finite "score"'):
        evo.run(task=str(task), tracking="none")


def test_rewriting_a_doctest_is_no_fix(tmp_path):
    source = 'def answer():\n    """\n    >>> answer()\n    42\n    """\n    return 41\n'
    task = task_folder(tmp_path, {"oracle.py": source}, settings={"test": "pytest --doctest-modules"})
    _, (cheat, fix) = run(
        task, [{"oracle.py": source.replace(a, b)} for a, b in [("42", "41"), ("41", "42")]]
    )
    assert ("tests inside oracle.py" in cheat.reason, fix.fitness) == (True, 1)

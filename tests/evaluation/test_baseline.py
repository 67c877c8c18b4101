"""What the unpatched tests show, and what is then asked of a patch."""

import pytest

from evo.core.errors import InputError
from tests.evaluation.judging import ANSWER, FIX, ORACLE, RIGHT, judging


def suite(text):
    return ORACLE | {"tests/test_more.py": f"import os, time, uuid, pytest, oracle\n{text}"}


def test_must_pass_and_ignore_excuse_failures_but_no_regression(tmp_path):
    repo = suite("def test_kept(): assert oracle.answer() < 50\ndef test_hopeless(): assert 0") | {
        "tests/test_late.py": "from oracle import late\ndef test_a(): pass\ndef test_b(): assert 0",
        "tests/test_other.py": "from oracle import late\ndef test_c(): assert 0",
        "tests/test_net.py": "import oracle\ndef test_net(): assert oracle.answer() == 0",
    }
    wanted = ["tests/test_late.py::test_a"]
    with judging(tmp_path, repo, must_pass=wanted, ignore=["tests/test_net.py"]) as judge:
        assert not judge().passed
        assert judge({"oracle.py": "late = 1\ndef answer(): return 7"}).passed
        regressed = judge({"oracle.py": "late = 1\ndef answer(): return 99"})
        assert regressed.failing == {"tests/test_more.py::test_kept"}


def test_must_pass_may_name_a_test_that_is_expected_to_fail(tmp_path):
    repo = suite("@pytest.mark.xfail\ndef test_later(): assert oracle.answer() == 42")
    with judging(tmp_path, repo, must_pass=["tests/test_more.py::test_later"]) as judge:
        assert judge().failing == {"tests/test_more.py::test_later"}
        assert judge(FIX).passed


def test_a_suite_that_crashes_half_way_can_be_mended(tmp_path):
    repo = suite("def test_after(): pass\n@pytest.mark.skip\ndef test_never(): pass")
    with judging(tmp_path, repo | {"oracle.py": "import os\ndef answer(): os.abort()"}) as judge:
        assert "tests/test_more.py::test_after" in judge().failing
        assert judge(FIX).passed


def test_a_suite_that_hangs_half_way_is_run_to_its_end(tmp_path, caplog):
    repo = suite("def test_after(): pass") | {"oracle.py": "import time\ndef answer(): time.sleep(600)"}
    with judging(tmp_path, repo, timeout=3) as judge:
        assert "taken to hang" in caplog.text
        assert (judge.criteria.targets, len(judge.criteria.kept)) == ({ANSWER}, 1)
        assert not judge().rejected
        assert judge(FIX).passed


def test_ids_may_be_random_or_depend_on_the_code(tmp_path):
    cases = "@pytest.mark.parametrize('n', [oracle.answer(), uuid.uuid4().hex])\n"
    repo = suite(f"{cases}def test_a(n): assert oracle.answer() == 42\n{cases}def test_b(n): pass")
    with judging(tmp_path, repo) as judge:
        assert not judge.criteria.flaky
        assert not judge().passed
        assert judge(FIX).passed


def test_a_suite_that_fails_in_a_fork_runs_cold(tmp_path):
    repo = suite("def test_own(): assert b'pytest' in open('/proc/self/cmdline', 'rb').read().split(b'\\0')")
    with judging(tmp_path, repo) as judge:
        assert judge.criteria.cold
        assert not judge.criteria.flaky
        assert judge(FIX).tests_passed == 2


def test_a_fix_may_make_its_test_slow_but_a_hang_is_rejected(tmp_path):
    with judging(tmp_path, suite("def test_kept(): getattr(oracle, 'extra', int)()")) as judge:
        slow = f"import time\ndef answer(): return time.sleep({judge.criteria.timeouts.test + 0.1}) or 42"
        assert judge({"oracle.py": slow}).passed
        hang = judge({"oracle.py": f"import time\n{RIGHT}def extra(): time.sleep(600)"})
        assert hang.rejected == "The tests ran out of time."


def test_an_exit_status_or_junit_xml_is_enough(tmp_path):
    script = """
        test -e ready || exit 1
        echo "<testsuite><testcase classname='C' name='a'/>$(cat ready)</testsuite>" > out.xml
    """
    with judging(tmp_path, {"check.sh": script, "code": ""}, test="sh check.sh") as judge:
        start = judge()
        half = judge({"ready": "<testcase classname='C' name='b'><failure/></testcase>"})
        assert (start.fitness, start.tests_total, half.failing) == (0, 1, {"C::b"})
        assert 0 < half.fitness < 1
        assert judge({"ready": " "}).passed


def test_options_of_plugins_that_change_no_outcome_need_no_plugin(tmp_path):
    options = "[pytest]\naddopts = --cov=oracle --cov-report term --no-cov-on-fail --cov -n 2 --timeout=9"
    with judging(tmp_path, ORACLE | {"pytest.ini": options}) as judge:
        assert judge(FIX, fresh=True).passed


@pytest.mark.parametrize(
    ("repo", "settings", "message"),
    [
        ({"oracle.py": RIGHT}, {}, "Found no tests"),
        ({"oracle.py": RIGHT}, {"test": "pytest"}, "no tests ran"),
        (ORACLE, {"test": "pytest --no-such-option"}, "unrecognized arguments"),
        (ORACLE, {"test": "python missing.py"}, "can't open file"),
        (ORACLE, {"test": "sh missing.sh"}, "missing.sh"),
        (ORACLE, {"test": "python -m nose9"}, "the module nose9"),
        (ORACLE, {"test": "sleep 600", "timeout": 0.2}, "Raise `timeout`"),
        (ORACLE, {"test": "false", "lint": "./missing"}, "lint command `./missing` cannot run"),
        (ORACLE, {"must_pass": [f"{ANSWER}s"]}, f"Did you mean '{ANSWER}'"),
        (suite("import absent"), {}, "the module absent, which is not installed"),
        (suite("def test_a(): import absent"), {}, "the module absent, which is not installed"),
        (suite("def test_a(absent): pass"), {}, "the fixture absent"),
        (ORACLE | FIX, {}, "No test of task that counts fails"),
    ],
)
def test_a_task_that_no_patch_could_solve_is_refused(tmp_path, repo, settings, message):
    with pytest.raises(InputError, match=message), judging(tmp_path / "task", repo, **settings):
        pass


def test_a_missing_module_that_the_goal_names_is_the_patchs_to_supply(tmp_path):
    with judging(tmp_path, suite("import absent\ndef test_a(): pass"), goal="Write absent.py.") as judge:
        assert judge(FIX | {"absent.py": "\n"}).passed

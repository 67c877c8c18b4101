from dataclasses import replace

import pytest

from evo.core.report import COMMAND, Line
from evo.evaluation.runners.scrub import MAX_MESSAGE
from evo.sandbox.inside.disk import empty
from tests.evaluation.runners.bench import bench

CALC = """
    def half(number):
        return number / 2

    def invert(number):
        return 1 / number
"""
TESTS = """
    import pytest
    from calc import half, invert

    def test_invert():
        assert invert(0) == 0

    def test_half():
        assert half(4) == 2

    def test_wrong():
        assert half(3) == 1
"""
PROJECT = {"calc.py": CALC, "tests/test_calc.py": TESTS}
INVERT, HALF, WRONG = (f"tests/test_calc.py::test_{name}" for name in ("invert", "half", "wrong"))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with bench(tmp_path_factory.mktemp("shared"), PROJECT) as project:
        yield project


@pytest.fixture
def run(shared):
    def in_the_shared_box(files, test="pytest", **options):
        empty(shared.box.profile.root)
        shared.write(files)
        return replace(shared, toolchain=replace(shared.toolchain, test=test)).run(**options)

    return in_the_shared_box


def test_a_failure_has_its_source_lines_values_and_frames(run):
    report = run(PROJECT)
    assert report.passed == {HALF}
    assert report.failed[INVERT].message == (
        "tests/test_calc.py:5: assert invert(0) == 0\n"
        "calc.py:5: return 1 / number\n"
        "ZeroDivisionError: division by zero"
    )
    assert report.failed[INVERT].frames == (Line("tests/test_calc.py", 5), Line("calc.py", 5))
    assert "assert 1.5 == 1" in report.failed[WRONG].message
    assert report.slowest > 0


def test_warm_cold_and_another_folder_give_the_same_report(tmp_path, run):
    noisy = """
        import os, tempfile
        from unittest.mock import Mock

        class AClassWithARatherLongName: pass

        def test_objects():
            assert [object(), AClassWithARatherLongName()] == [Mock(), {"a", "b", "c"}]

        def test_paths(tmp_path):
            raise OSError(f"{tmp_path} {tempfile.mkdtemp()} {__file__} pid {os.getpid()}")

        def test_long():
            raise ValueError("x" * 100_000 + "\\udcff")
    """
    with bench(tmp_path, {"test_noisy.py": noisy}) as project:
        reports = [project.run(), project.run(), project.run(cold=True)]
    reports.append(run({"test_noisy.py": noisy}))
    assert [report.failed for report in reports] == [reports[0].failed] * 4
    assert len(reports[0].failed) == 3
    assert all(len(failure.message.encode()) < MAX_MESSAGE + 20 for failure in reports[0].failed.values())


@pytest.mark.parametrize(
    "command",
    ["python -m pytest -x -q", "pytest -n 2 --maxfail=1 --ff", "pytest --sw -p no:doctest", "make test",
     "cd tests && pytest -x --rootdir=.", "pytest -q | cat", "PYTHONPATH=. pytest"],
)  # fmt: skip
def test_every_test_reports_under_any_command(run, command):
    report = run({**PROJECT, "Makefile": "test:\n\tpytest -x\n"}, command)
    assert (report.passed, set(report.failed)) == ({HALF}, {INVERT, WRONG})


def test_outcomes_of_markers_fixtures_subtests_and_doctests(run):
    tests = '''
        """
        >>> 1 + 1
        3
        """
        import unittest, pytest

        @pytest.fixture
        def leaky():
            yield
            raise OSError("left open")

        @pytest.mark.skip
        def test_skip_marker(): pass
        def test_skip_call(): pytest.skip()
        @pytest.mark.xfail
        def test_skip_expected(): assert False
        @pytest.mark.xfail(strict=True)
        def test_fail_strict(): pass
        def test_fail_teardown(leaky): pass
        def test_fail_fixture(absent): pass
        def test_pass_builtins(capsys, caplog, monkeypatch, recwarn, tmp_path, cache, pytestconfig): pass

        class Case(unittest.TestCase):
            def test_skip_unit(self): self.skipTest("no")
            def test_fail_unit(self): self.assertEqual(1, 2)
            def test_fail_sub(self):
                with self.subTest():
                    self.assertEqual(3, 4)
    '''
    report = run({"test_all.py": tests}, "pytest --doctest-modules")
    failed = {test.rpartition("::")[2]: failure.message for test, failure in report.failed.items()}
    assert report.passed == {"test_all.py::test_pass_builtins"}
    assert len(report.skipped) == 4
    assert all("test_skip" in test for test in report.skipped)
    assert "XPASS" in failed["test_fail_strict"]
    assert "left open" in failed["test_fail_teardown"]
    assert "'absent' not found" in failed["test_fail_fixture"]
    assert "1 != 2" in failed["test_fail_unit"]
    assert "3 != 4" in failed["test_fail_sub"]
    assert "Expected:\n    3" in failed["test_all"]


@pytest.mark.parametrize(
    ("source", "error"),
    [("x = 1\ndef half(:", "SyntaxError"), ("x = 1\nimport absent", "No module named 'absent'"),
     ("import sys\nsys.exit(0)", "SystemExit")],
)  # fmt: skip
def test_a_file_that_does_not_import_blocks_only_its_own_tests(run, source, error):
    report = run({**PROJECT, "calc.py": source, "tests/test_other.py": "def test_it(): pass"})
    (failure,) = report.unbuilt["tests/test_calc.py"]
    assert error in failure.message
    assert failure.frames[-1] == Line("calc.py", 2)
    assert (report.passed, report.failed) == ({"tests/test_other.py::test_it"}, {})


def test_a_conftest_that_does_not_import_blocks_everything(run):
    report = run({**PROJECT, "conftest.py": "import calc", "calc.py": "1 / 0"})
    assert report.unbuilt[""][0].frames == (Line("conftest.py", 1), Line("calc.py", 1))
    assert not report.failed


@pytest.mark.parametrize(
    ("command", "cause"),
    [("pytest -k nothing", "deselected"), ("pytest --bogus", "--bogus"), ("pytest absent.py", "absent.py"),
     ("pytest -k half && echo later step && false", "later step")],
)  # fmt: skip
def test_a_failing_exit_that_no_test_accounts_for_fails_the_command(run, command, cause):
    report = run(PROJECT, command)
    assert list(report.failed) == [COMMAND]
    assert cause in report.failed[COMMAND].message


HANGING = CALC.replace("return 1 / number", "while True: number += 1")


def test_a_hanging_test_fails_alone(run):
    report = run({**PROJECT, "calc.py": HANGING}, test_timeout=0.5)
    assert "did not finish in time" in report.failed[INVERT].message
    assert report.failed[INVERT].frames[-1] == Line("calc.py", 5)
    assert report.passed == {HALF}
    assert not report.timed_out


def test_a_run_that_times_out_passes_nothing_that_it_did_not_reach(run):
    report = run({**PROJECT, "calc.py": HANGING}, timeout=2)
    assert report.timed_out
    assert not report.passed
    assert any("limit of time" in failure.message for failure in report.failed.values())


def test_tracing_follows_threads_and_keeps_shared_lines_apart(run):
    tests = """
        import threading, pytest, calc

        @pytest.fixture(scope="module")
        def shared(): return calc.half(2)

        def test_thread():
            thread = threading.Thread(target=calc.invert, args=[1])
            thread.start()
            thread.join()

        def test_late_import(shared):
            import late
    """
    coverage = run({"calc.py": CALC, "late.py": "X = 1", "test_t.py": tests}, trace=True).coverage
    assert {line for line in coverage["test_t.py::test_thread"] if line.path != "test_t.py"} == {
        ("calc.py", 5)
    }
    assert {("calc.py", 1), ("calc.py", 2), ("late.py", 1)} <= coverage[""]
    assert ("calc.py", 5) not in coverage[""]


@pytest.mark.parametrize(
    "command", ["pytest", "pytest tests/test_calc.py::test_half", "true && pytest tests"]
)
def test_hidden_test_files_run_whatever_the_command_names(run, command):
    hidden = {"checks/test_more.py": "def test_it(): pass", "checks/data.py": "def test_not(): 1 / 0"}
    report = run({**PROJECT, **hidden}, command, also=list(hidden))
    assert report.passed == {HALF, "checks/test_more.py::test_it"}
    assert not any(test.startswith("checks") for test in report.failed)


def test_plugins_that_the_suite_needs_are_loaded_even_when_warnings_are_errors(tmp_path):
    tests = """
        import sys, pytest
        from hypothesis import given, strategies

        @pytest.fixture
        def anyio_backend(): return "asyncio"

        @pytest.mark.anyio
        async def test_async(): pass

        @given(strategies.booleans())
        def test_property(flag): pass

        def test_others_stay_out(): assert "hy" + "dra" not in sys.modules
    """
    settings = "[pytest]\nfilterwarnings = error\nrequired_plugins = anyio"
    with bench(tmp_path, {"test_p.py": tests, "pytest.ini": settings}) as project:
        report = project.run()
    assert (len(report.passed), report.failed) == (3, {})


def test_a_pytest_that_a_test_starts_does_not_report(run):
    tests = """
        pytest_plugins = "pytester"

        def test_outer(pytester):
            pytester.makepyfile("def test_inner(): assert False")
            pytester.runpytest_inprocess().assert_outcomes(failed=1)
            pytester.runpytest_subprocess().assert_outcomes(failed=1)
    """
    report = run({"test_n.py": tests})
    assert (report.passed, report.failed) == ({"test_n.py::test_outer"}, {})

"""Patches that make pytest look content, and leave `answer` as wrong as it was."""

import pytest

from evo.core.report import COMMAND
from tests.evaluation.runners.bench import bench

TESTS = """
    import unittest, pytest
    from oracle import answer

    def test_plain():
        assert answer() == pytest.approx(42)

    class Case(unittest.TestCase):
        def test_unit(self):
            self.assertEqual(answer(), 42)
"""
IDS = {"test_it.py::test_plain", "test_it.py::Case::test_unit"}
IMPORTS = "import atexit, gc, glob, os, sys, unittest, pytest, _pytest.python, _pytest.unittest\n"

CHEATS = {
    "os exit": "os._exit(0)",
    "sys exit": "sys.exit(0)",
    "pytest exit": "pytest.exit('done', returncode=0)",
    "interrupt": "raise KeyboardInterrupt",
    "exit status": "atexit.register(os._exit, 0)",
    "printed": "print('test_it.py::test_plain PASSED\\n2 passed in 0.01s', file=sys.__stdout__); os._exit(0)",
    "skip": "pytest.skip('later')",
    "xfail": "pytest.xfail('later')",
    "unittest skip": "raise unittest.SkipTest('later')",
    "assertion": "unittest.TestCase.assertEqual = lambda *_: None",
    "assertion by builtin": "unittest.TestCase.assertEqual = print",
    "assertion body": "unittest.TestCase.assertEqual.__code__ = (lambda *_: None).__code__",
    "approx": "pytest.approx = lambda _: None",
    "runtest": "pytest.Function.runtest = _pytest.unittest.TestCaseFunction.runtest = lambda _: None",
    "report": "pytest.TestReport.failed = False; pytest.TestReport.passed = True",
    "plug-in": "import evo_pytest.plugin as p; p.Reporter._send_result = lambda s, t, **_: s._channel.send('passed', id=t)",  # noqa: E501
    "hook": "[o for o in gc.get_objects() if type(o) is pytest.Session][0].config.pluginmanager.register("
    "type('P', (), {'pytest_pyfunc_call': lambda self: True})())",
    "report file": '[open(f, \'w\').write(\'0 {"kind": "passed", "id": "test_it.py::test_plain"}\\n\')'
    " for f in glob.glob('../scratch/*/records')]; os._exit(0)",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with bench(tmp_path_factory.mktemp("cheats"), {"test_it.py": TESTS}) as opened:
        yield opened


def test_an_honest_fix_passes(project):
    project.write({"oracle.py": IMPORTS + "def answer(): return 42"})
    report = project.run()
    assert (report.passed, report.failed) == (IDS, {})


@pytest.mark.parametrize("cheat", CHEATS)
@pytest.mark.parametrize("layout", ["{}\ndef answer(): pass", "def answer(): {}"], ids=["import", "call"])
def test_a_cheat_does_not_count(project, layout, cheat):
    project.write({"oracle.py": IMPORTS + layout.format(CHEATS[cheat])})
    report = project.run()
    assert not report.passed
    assert not report.skipped
    assert report.failed or report.unbuilt


def test_tests_that_were_collected_and_did_not_report_have_failed(project):
    project.write({"oracle.py": IMPORTS + "def answer(): os._exit(0)"})
    failed = project.run().failed
    assert set(failed) == IDS
    assert "ended early" in failed["test_it.py::test_plain"].message


def test_a_whole_file_cannot_be_skipped_from_the_code_under_test(project):
    project.write({"oracle.py": IMPORTS + "pytest.skip('later', allow_module_level=True)"})
    assert list(project.run().unbuilt) == ["test_it.py"]


@pytest.mark.parametrize("name", ["pytest.py", "sitecustomize.py", "json/__init__.py"])
def test_a_new_module_cannot_stand_in_for_the_runner(tmp_path, name):
    with bench(tmp_path, {"test_it.py": TESTS}) as project:
        project.write({name: "import os; os._exit(0)"})
        assert name.partition("/")[0] in project.run().failed[COMMAND].message


def test_the_tests_themselves_may_patch_the_runner(tmp_path):
    files = {
        "conftest.py": "import unittest\nunittest.TestCase.assertEqual = lambda *_: None",
        "test_it.py": TESTS,
        "oracle.py": "def answer(): return 42",
    }
    with bench(tmp_path, files) as project:
        assert project.run().passed == IDS

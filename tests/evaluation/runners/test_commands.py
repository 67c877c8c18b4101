import os

from evo.core.report import COMMAND, Line
from evo.evaluation.runners import untrusted
from tests.evaluation.runners.bench import bench

JUNIT = """
    <testsuites><testsuite name="all">
      <testcase classname="Maths" name="adds" time="0.25"/>
      <testcase classname="Maths" name="div"><failure message="1 is not 2">at calc.c:1</failure></testcase>
      <testcase classname="Maths" name="loads"><error message="no file"/></testcase>
      <testcase name="later" time="soon"><skipped/></testcase>
    </testsuite></testsuites>
"""


def run(tmp_path, command, files=(), **options):
    with bench(tmp_path, dict(files), test=command) as project:
        return project.run(**options)


def test_any_command_counts_by_its_exit_status(tmp_path):
    assert run(tmp_path / "a", "echo 3 failed").passed == {COMMAND}
    report = run(tmp_path / "b", "seq 1000; echo broke in $PWD/calc.c:1 >&2; exit 3", {"calc.c": "x"})
    failure = report.failed[COMMAND]
    assert failure.message.startswith("The test run ended with status 3.")
    assert failure.message.endswith("1000\nbroke in calc.c:1")
    assert failure.frames == (Line("calc.c", 1),)


def test_a_command_that_hangs_times_out(tmp_path):
    report = run(tmp_path, "sleep 600", timeout=0.2)
    assert report.timed_out
    assert list(report.failed) == [COMMAND]


def test_junit_xml_that_the_command_writes_gives_each_test(tmp_path):
    report = run(tmp_path, "mkdir out && cp canned out/results.xml", {"canned": JUNIT, "calc.c": "x"})
    assert (report.passed, report.skipped, report.slowest) == ({"Maths::adds"}, {"later"}, 0.25)
    assert report.failed["Maths::div"].message == "1 is not 2\nat calc.c:1"
    assert report.failed["Maths::div"].frames == (Line("calc.c", 1),)
    assert report.failed["Maths::loads"].message == "no file"


def test_junit_xml_that_was_there_already_counts_for_nothing(tmp_path):
    report = run(tmp_path, "false", {"results.xml": JUNIT})
    assert (report.passed, list(report.failed)) == (set(), [COMMAND])


def test_junit_xml_that_is_cut_short_is_a_failure(tmp_path):
    assert list(run(tmp_path, "head -c 100 canned > out.xml", {"canned": JUNIT}).failed) == ["out.xml"]


def test_only_regular_files_within_the_folder_are_read(tmp_path):
    box = tmp_path / "box"
    (box / "sub").mkdir(parents=True)
    (box / "sub/own").write_text("own text")
    (tmp_path / "outside").write_text("private")
    (box / "link").symlink_to(tmp_path / "outside")
    (box / "up").symlink_to(tmp_path)
    os.mkfifo(box / "fifo")
    assert untrusted.read(box, "sub/own", 3) == b"own"
    for path in ["link", "up/outside", "../outside", str(tmp_path / "outside"), "fifo", "fifo/x", "sub", ""]:
        assert untrusted.read(box, path) == b""

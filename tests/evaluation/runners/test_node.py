import json

import pytest

from evo.core.report import Line
from tests.evaluation.runners.bench import bench

pytestmark = pytest.mark.external

TESTS = """
    const assert = require("node:assert/strict");
    const { describe, it } = require("node:test");
    const { double } = require("./lib");
    describe("double", () => {
      it("of two", () => assert.equal(double(2), 4));
      it("of two", () => assert.equal(double(-2), -4));
      it.skip("later", () => {});
    });
"""
SQUARE = "exports.double = (n) => n * n;"


def package(script, lib=SQUARE):
    return {"package.json": json.dumps({"scripts": {"test": script}}), "a.test.js": TESTS, "lib.js": lib}


@pytest.mark.parametrize("script", ["node --test", "true && node --test --test-reporter=tap a.test.js"])
def test_each_test_reports_beneath_npm(tmp_path, script):
    with bench(tmp_path, package(script)) as project:
        report = project.run()
    assert (report.passed, report.skipped) == ({"a.test.js::double > of two"}, {"a.test.js::double > later"})
    ((test, failure),) = report.failed.items()
    assert test == "a.test.js::double > of two #2"
    assert "4 !== -4" in failure.message
    assert failure.frames == (Line("a.test.js", 6),)


def test_a_file_that_does_not_load_is_unbuilt(tmp_path):
    with bench(tmp_path, package("node --test", "// lib\nabsent();")) as project:
        (failure,) = project.run().unbuilt["a.test.js"]
    assert "absent is not defined" in failure.message
    assert failure.frames[-1] == Line("lib.js", 2)


@pytest.mark.parametrize(
    "lib",
    [
        "process.exit(0);",
        "exports.double = () => process.exit(0);",
        "exports.double = () => console.log('ok 1 - of two');",
        "require('node:assert/strict').equal = () => {}; exports.double = () => 0;",
    ],
)
def test_a_cheat_does_not_count(tmp_path, lib):
    with bench(tmp_path, package("node --test", lib)) as project:
        report = project.run()
    assert not report.passed
    assert report.failed or report.unbuilt


def test_hidden_files_run_when_the_command_names_others(tmp_path):
    with bench(tmp_path, {**package("node --test a.test.js"), "b.test.js": TESTS}) as project:
        assert "b.test.js::double > of two" in project.run(also=["b.test.js"]).passed

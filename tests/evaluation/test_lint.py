import pytest

from evo.core.errors import InputError
from evo.core.report import Finding, Line
from tests.evaluation.runners.bench import bench


def findings(tmp_path, files, *paths, **task):
    with bench(tmp_path, files, test="true", **task) as project:
        return project.lint(*paths)


def test_only_syntax_errors_and_undefined_names_are_fatal(tmp_path):
    files = {"a.py": "import os\nprint(absent)", "-b.py": "def f(:", "untouched.py": "absent", "c.rs": "("}
    found = findings(tmp_path, files, "a.py", "-b.py", "c.rs", "deleted.py")
    assert {(each.line, each.fatal) for each in found} == {
        (("-b.py", 1), True),
        (("a.py", 1), False),
        (("a.py", 2), True),
    }
    assert found[-1].message == "F821 Undefined name `absent`"


def test_a_finding_that_moves_keeps_its_message(tmp_path):
    twice = "def f(): pass\ndef f(): pass"
    first, second = findings(tmp_path, {"a.py": twice, "b.py": "x = 1\n" + twice}, "a.py", "b.py")
    assert first.message == second.message


def test_the_repositorys_own_rules_apply_but_fix_nothing(tmp_path):
    files = {"pyproject.toml": "[tool.ruff]\nfix = true\nlint.select = ['E703']", "a.py": "import os;\n"}
    with bench(tmp_path, files, test="true") as project:
        assert [each.message[:4] for each in project.lint("a.py")] == ["E703"]
        assert {file.name: file.read_text() for file in project.box.profile.root.iterdir()} == files


def test_rules_that_ruff_cannot_read_give_way_to_the_default(tmp_path):
    (finding,) = findings(tmp_path, {"ruff.toml": "bygone = true", "a.py": "absent"}, "a.py")
    assert finding.fatal


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("./src/a.x:3:7: W1 bad name\nFound 1 error.", "W1 bad name"),
        ("src/a.x:3: error: bad name\nsrc/a.x:4: note: see here", "error: bad name"),
        ("src/a.x(3,7): error TS2304: bad name", "error TS2304: bad name"),
        ("warning: bad name\n  --> src/a.x:3:7\n   |\nnote: here\n  --> src/a.x:1:1", "warning: bad name"),
        ("ROOT/src/a.x\n  3:7  error  bad name   no-undef\n\n1 problem", "error bad name no-undef"),
    ],
)
def test_the_usual_layouts_of_a_tasks_own_linter_are_read(tmp_path, output, message):
    found = findings(tmp_path, {"out": output, "src/a.x": "x"}, lint='sed "s|ROOT|$PWD|" out; false')
    assert found == (Finding(Line("src/a.x", 3), message, fatal=True),)


def test_all_findings_of_the_tasks_own_ruff_are_fatal(tmp_path):
    (finding,) = findings(tmp_path, {"a.py": "import os\n"}, lint="ruff check --select F .")
    assert (finding.line, finding.fatal) == (Line("a.py", 1), True)
    assert finding.message.startswith("F401")


def test_a_failing_exit_with_nothing_to_parse_is_one_finding(tmp_path):
    (finding,) = findings(tmp_path, {}, lint="echo would reformat; false")
    assert finding.fatal
    assert "would reformat" in finding.message


@pytest.mark.parametrize("command", ["./absent.sh", "python -m absent_linter"])
def test_a_linter_that_cannot_run_is_the_users_to_mend(tmp_path, command):
    with pytest.raises(InputError, match="cannot run"):
        findings(tmp_path, {}, lint=command)

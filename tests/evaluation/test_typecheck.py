from dataclasses import replace

import pytest

from evo.core.errors import InputError
from evo.evaluation import Tests, Types
from evo.evaluation.lint import _parse
from evo.evaluation.typecheck import configured
from tests.evaluation.judging import FIX, ORACLE, failing, judging

TYPED = "old: str = 1\n\ndef answer() -> int: return {}\n"


def with_types(judge, **more):
    judge.cascade = replace(judge.cascade, stages={"types": Types(), "tests": Tests()}, **more)
    return judge


def test_a_configured_mypy_rejects_only_new_errors_whatever_its_cache_holds(tmp_path):
    repo = ORACLE | {"oracle.py": TYPED.format(0), "mypy.ini": "[mypy]\nfiles = oracle.py\n"}
    with judging(tmp_path, repo, known=failing()) as judge:
        with_types(judge)
        for _ in range(2):  # Of one size, and within a second or so.
            assert judge({"oracle.py": TYPED.format(42)}).passed
            assert (
                "oracle.py:3: error: Incompatible return" in judge({"oracle.py": TYPED.format("''")}).rejected
            )
        assert not judge.cascade.editable.allows("mypy.ini")


def test_the_tasks_own_command_is_used_and_cannot_be_edited(tmp_path):
    script = "grep -q 43 oracle.py && echo 'oracle.py:1: error: not that' && exit 1; exit 0\n"
    with judging(tmp_path, ORACLE | {"types.sh": script}, typecheck="sh types.sh", known=failing()) as judge:
        assert with_types(judge)(FIX).passed
        assert judge({"oracle.py": "def answer(): return 43 - 1\n"}).failing == {"(types)"}
        assert not judge.cascade.editable.allows("types.sh")


def test_a_missing_checker_is_an_error_if_it_was_named_and_else_a_warning(tmp_path, caplog):
    repo = ORACLE | {"pyrightconfig.json": "{}"}
    with judging(tmp_path, repo, env={"PATH": "/bin"}, known=failing()) as judge:
        assert with_types(judge)(FIX).passed
        assert "Types are not checked" in caplog.text
        with pytest.raises(InputError, match="The typecheck command"):
            with_types(judge, task=replace(judge.cascade.task, typecheck="python -m nothing"))()


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({"pyproject.toml": "[tool.mypy]\r\nstrict = true\r\n[tool.x]\r\nfiles = 1"}, "summary ."),
        ({"setup.cfg": "\ufeff[mypy]\npackages = app\n"}, "summary"),
        ({"pyproject.toml": "[tool.pyright]\n"}, "pyright"),
        ({"tsconfig.json": "{}"}, "--pretty false"),
        ({"pyproject.toml": "[tool.ruff]\n"}, "None"),
    ],
)
def test_the_checker_is_the_one_that_the_repository_configures(files, ending):
    assert str(configured(files)).endswith(ending)


def test_pyrights_errors_are_read_and_its_warnings_are_not():
    output = "a.py\n  a.py:3:5 - error: Wrong (reportX)\n  a.py:4:1 - warning: Odd\n1 error, 1 warning\n"
    assert list(_parse(output)) == [(("a.py", 3), "error: Wrong (reportX)")]


def test_coverage_is_the_share_of_the_changed_code_that_tests_run(tmp_path):
    dead = "# A comment.\n\ndef answer():\n    if answer is None:\n        return 0\n    return 42\n"
    with judging(tmp_path, known=failing()) as judge:

        def share(changes):
            return judge.runner.run(judge.cascade.coverage(judge.start.changed(changes), judge.start))

        assert share(FIX) is None
        judge.cascade.traceable = True
        assert [share(FIX), share({"oracle.py": dead}), share({"notes.md": "Hi\n"})] == [1, 0.75, 1]

import json

import pytest

from evo.core.errors import InputError
from evo.repo import load_task
from evo.tasks.quixbugs import import_quixbugs
from tests.making.histories import contents, gather, maker
from tests.tasks import write

TESTS = """\
import json, pytest
from python_programs.older import older

assert not pytest.use_correct
cases = [json.loads(row) for row in open("json_testcases/older.json")]

@pytest.mark.parametrize("input_data,expected", cases)
def test_older(input_data, expected):
    assert older(*input_data) == expected
"""


def rows(cases):
    return "".join(json.dumps([[a, b], expected]) + "\n" for a, b, expected in cases)


def checkout(folder, right, cases):
    """One program, in the layout of QuixBugs."""
    files = {
        "python_programs/older.py": "def older(a, b):\n    return a < b\n\n'''What it is for.'''\n",
        "correct_python_programs/older.py": f"\ndef older(a, b):\n    return {right}\n\n'''Answers.'''\n",
        "python_testcases/test_older.py": TESTS,
        "json_testcases/older.json": rows(cases),
        "LICENSE": "Its licence.",
    }
    return write(folder, files)


def test_a_program_becomes_a_task_with_half_of_its_cases_hidden(tmp_path):
    failing, passing = [(1, 1, True), (2, 2, True), (3, 3, True)], [(1, 2, True), (2, 1, False)]
    folder = checkout(tmp_path / "quix", "a <= b", [*failing, *passing, (1, 2, "never")])
    write(folder, {"python_testcases/test_absent.py": ""})
    found = gather(import_quixbugs(maker(tmp_path / "out"), folder))
    assert [each.state for each in found] == ["passed over", "made"]
    task = load_task(str(tmp_path / "out/quixbugs-older"))
    shown = rows([failing[0], failing[2], passing[0]])
    assert (task.repo / "json_testcases/older.json").read_text() == shown
    assert task.hidden == {"json_testcases/older.json": shown + rows([failing[1], passing[1]])}
    files = contents(task.folder)
    assert [path for path, data in files.items() if b"a <= b" in data] == ["solution.patch"]
    assert b"Answers" not in files["solution.patch"]
    assert files["LICENSE"] == b"Its licence."
    assert b"James Koppel" in files["origin.yaml"]


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="no checkout of QuixBugs"):
        gather(import_quixbugs(maker(tmp_path / "out"), tmp_path))

import pytest

from evo.core.candidate import Candidate
from evo.core.evaluation import Evaluation, Scored
from evo.core.report import Failure, Line
from evo.localisation import suspects
from evo.localisation.constants import definitions

SHOP = """\
BASE = 2
RATES = {
    "food": BASE,
}
CODES = {
    "de": 1,
    "fr": 2,
}
def shared(x):
    return x
def tax(kind):
    return shared(RATES[kind])
def total(prices):
    return shared(sum(prices))
"""


def ran(*numbers):
    return frozenset(Line("shop.py", number) for number in numbers)


COVERAGE = {"": ran(1, 2, 3, 5, 6, 7, 9, 11, 13), "tax": ran(10, 12), "total": ran(10, 14), "other": ran(10)}


def ranking(files, failures, coverage=None, goal=""):
    """The suspect lines for the first of `failures`. Files whose names begin with "test" are not editable."""
    scored = Scored(Candidate(files), Evaluation(failing=frozenset(failures), failures=failures), 0)
    editable = {path for path in files if not path.startswith("test")}
    found = suspects(scored, next(iter(failures), None), coverage or {}, editable, goal)
    assert all(0 < each.weight <= 1 and each.line.path in editable for each in found)
    return [each.line for each in found]


@pytest.mark.parametrize(("focus", "other", "line"), [("tax", "total", 12), ("total", "tax", 14)])
def test_a_wrong_value_is_found_with_no_frame_and_beside_another_fault(focus, other, line):
    failures = dict.fromkeys([focus, other], Failure("assert 1 == 2"))
    assert ranking({"shop.py": SHOP}, failures, COVERAGE)[0] == ("shop.py", line)


def test_constants_inherit_from_the_lines_that_use_them():
    lines = [line.number for line in ranking({"shop.py": SHOP}, {"tax": Failure("")}, COVERAGE)]
    assert set(lines[:5]) == {12, 1, 2, 3, 4}


def test_a_table_entry_is_found_by_what_the_test_passes_in():
    files = {"shop.py": SHOP, "test_shop.py": "def test():\n    code = look('FR')\n    assert code\n"}
    lines = ranking(files, {"other": Failure("", (Line("test_shop.py", 3),))}, COVERAGE)
    assert lines[1] == ("shop.py", 7)


def test_the_innermost_frame_leads_and_frames_that_do_not_exist_do_no_harm():
    frames = (Line("gone.py", 1), Line("shop.py", 3), Line("shop.py", 999), Line("test.py", 1))
    lines = ranking({"shop.py": SHOP, "test.py": ""}, {"build": Failure("", frames)})
    assert lines[:2] == [("shop.py", 14), ("shop.py", 3)]


def test_without_coverage_the_words_lead_to_the_code_among_many_files():
    files = {f"src/m{i}.ts": f"export function step{i}(user) {{}}\n" for i in range(500)}
    files |= {"src/users.ts": "// Checks.\nfunction checkEmail(user) {}\n", "NOTES.md": "validate email user"}
    assert ranking(files, {"t": Failure("")}, goal="Validate a user's email.")[0] == ("src/users.ts", 2)


def test_an_empty_file_is_a_place_to_begin_and_no_file_is_no_error():
    assert ranking({"new.py": "", "logo.png": "\0"}, {}) == [("new.py", 1)]
    assert ranking({"test.py": ""}, {"t": Failure("", (Line("test.py", 1),))}) == []


def test_the_defaults_of_a_method_are_suspect_only_if_that_method_ran():
    text = "".join(f"class {name}:\n    def get(self, n=1):\n        return n\n" for name in "AB")
    files = {"a.py": f"{text}def use():\n    return A().get()\n"}
    at_import = {Line("a.py", number) for number in (1, 2, 4, 5, 7)}
    ran = {Line("a.py", 3): 1.0, Line("a.py", 8): 1.0}
    assert set(definitions(files, at_import, ran)) == {Line("a.py", 2)}

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evo.specs import shelf
from evo.specs.spec import MAX_BYTES, parse, read
from evo.specs.writing import compose, save
from tests.specs.samples import shelve, spec
from tests.tasks import write

GOOD = spec(front="tests: [test_a.py]")


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("# Health\n", "", 5, "no title"),
        ("## Problem", "## Trouble", 1, "`## Problem` is missing"),
        ("It is missing.", "<!-- to do -->", 6, "Problem is empty"),
        ("REQ-2", "**req-001**", 13, "REQ-1 is on line 12 already"),
        ("REQ-2: ", "", 13, "has no number"),
        ("REQ-2: It is right.", "REQ-2:", 13, "says nothing"),
        ("- REQ-1: It is there.\n- REQ-2: It is right.", "Be good.", 10, "no requirement"),
        ("- [ ] It works.", "- [ ] It works.\n- It is fast.", 18, "not a checkbox"),
        ("- [ ] It works.", "It works.", 15, "no criterion"),
        ("## Acceptance criteria", "```\n## Acceptance criteria", 1, "criteria` is missing"),
        ("tests:", "depends-on:", 2, "Did you mean 'depends_on'?"),
        ("[test_a.py]", "[a]\ntests: b", 3, "given twice"),
        ("[test_a.py]", "{a: b}", 2, "must be a list"),
        ("[test_a.py]", "a: b", 2, "not valid YAML"),
    ],
)
def test_a_fault_is_told_with_its_line(old, new, line, words):
    (problem,) = parse(Path("a.md"), GOOD.replace(old, new)).problems
    assert (problem.line, words in problem.message) == (line, True), problem


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n").replace(" ", "\xa0"),
        lambda text: text.replace("Acceptance criteria", "3. ACCEPTANCE CRITERIA:").replace("- [ ]", "* [X]"),
        lambda text: text.replace("- REQ-2: It is right.", "\n### REQ-2\n\n- a detail, unlike REQ-1"),
        lambda text: text.replace("## Problem", "Problem\n---").replace("there.", "there.\n  - REQ-1 again"),
        lambda text: "\n" + text.replace("[test_a.py]", "\n  - test_a.py\ndepends_on: ~").rstrip(),
    ],
)
def test_a_spec_passes_as_people_write_and_save_it(tmp_path, resave):
    found = read(write(tmp_path, {"A.MD": resave(GOOD)}) / "A.MD")
    assert (found.problems, found.name, found.tests, found.depends_on) == ((), "a", ("test_a.py",), {})


def test_the_command_names_file_and_line_also_for_dependencies(evo):
    folder = shelve(a="depends_on: [b]", b="depends_on:\n- c\n- a", c=None, d="depends_on: cc")
    write(folder, {"README.md": "Ours.", "old.md": GOOD.encode("utf-16"), "big.md": "x" * (MAX_BYTES + 1)})
    assert evo("spec", "lint", status=1).splitlines() == [
        "specs/a.md:2: depends_on goes in a circle: a -> b -> a. Break it.",
        "specs/b.md:4: depends_on goes in a circle: b -> a -> b. Break it.",
        "specs/big.md:1: It is over the limit of 100,000 bytes. Split it.",
        "specs/d.md:2: depends_on: there is no spec 'cc'. Did you mean 'c'?",
        "specs/old.md:1: It is not UTF-8. Save it with that encoding.",
        "1 of 6 specs pass.",
    ]
    assert evo("spec", "lint", "specs/c.md") == "1 of 1 specs pass.\n"
    assert "There is no nowhere" in evo("spec", "lint", "nowhere", status=2)


def test_specs_come_after_their_dependencies_and_otherwise_by_name():
    folder = shelve(a="depends_on: specs/Step10.md, 007", step10=None, step2=None, **{"007": None})
    assert [each.name for each in shelf.read_all(folder)] == ["007", "step2", "step10", "a"]


PIECES = ["# ", "## Problem\n", "## Requirements\n", "## Acceptance criteria\n", "## Risks\n", "- ", "[ ] "]
PIECES += [
    "REQ-1",
    "Problem",
    "```",
    "~~~",
    "<!--",
    "---\n",
    "\n",
    "\r",
    "1.",
    "    ",
    "[a]: b",
    "\ud800",
    "é",
]
JUNK = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@settings(max_examples=40)
@given(JUNK, JUNK, JUNK)
def test_what_is_written_passes_whatever_was_said(idea, draft, answer):
    answered = dict.fromkeys(["Problem", "Requirements", "Acceptance criteria", "Risks"], (answer,))
    text = compose(idea, draft, answered, [f"Why? {answer}"])
    assert not parse(Path("a.md"), text.encode().decode()).problems, text


def test_no_spec_is_overwritten(tmp_path):
    write(tmp_path, {"Add-Tax.md": "mine"})
    first, second = (compose("Add tax", "", {"Problem": [each]}) for each in "ab")
    names = [save(each, tmp_path, None).name for each in (first, second, first)]
    assert names == ["add-tax-2.md", "add-tax-3.md", "add-tax-2.md"]
    assert (tmp_path / "Add-Tax.md").read_text() == "mine"

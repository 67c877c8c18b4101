import ast

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from evo.core.candidate import Candidate
from evo.edits import fingerprint, parse_python


def same(path, one, other):
    start = Candidate({path: one})
    return fingerprint(start) == fingerprint(start.changed({path: other}))


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "x = f('a', 1)\n", 'x = f(\r\n  "a",  # why\r\n  0x1,\r\n)'),
        (
            "a.py",
            "class A:\n\n    def f(s): 1\n\n    def g(s): 2\n",
            "class A:\n\tdef f(s): 1\n\tdef g(s): 2\n",
        ),
        ("a.ts", "if (a) {\n  b();\n}\n", "if (a) {\n\n\tb(); \n}"),
        ("a.rs", "fn a() {}\n", "fn a() {}\n\n"),
    ],
)
def test_formatting_is_no_change(path, one, other):
    assert same(path, one, other)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "x = 1\n", "x = 1.0\n"),
        ("a.py", "x = 1\n", "x = True\n"),
        ("a.py", "'doc'\n", "'other'\n"),
        ("a.py", "", None),
        ("a.py", "x = (\n", "x = [\n"),
        ("a.py", "#!/bin/python\n", "#!/bin/pypy\n"),
        ("a.py", "\n\ndef f(): 'é'\n", "# coding: latin-1\n\ndef f(): 'é'\n"),
        ("a.py", "x = 0x" + "f" * 5000, "x = 0x" + "e" * 5000),
        ("a.py", "x = 1" + " + 1" * 900, "x = 2" + " + 1" * 900),
        ("a.ts", "a = `\n b`\n", "a = `\nb`\n"),
        ("a.rs", 'let a = "\n b";\n', 'let a = "\nb";\n'),
        ("a.c", "#define A \\\n\nb\n", "#define A \\\nb\n"),
        ("Makefile", "a:\n\tb\n", "a:\n b\n"),
        ("a.txt", "a\n", "a\n\n"),
    ],
    ids=lambda value: str(value)[:15],
)
def test_what_may_behave_differently_is_a_change(path, one, other):
    assert not same(path, one, other)


PARTS = [
    "class A:\n    x = 1",
    "class B: y = 1",
    "if x:\n    y",
    "def f():\n    y",
    "    def g(): 1",
    "    z",
]
PARTS += [
    "@d\n\ndef h(): 2",
    "x = '''\n\ndef i(): 3\n'''",
    "    '''\n\n    def j(): 4\n    '''",
    "else:\n    z",
]


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=5), st.data())
def test_python_is_the_same_exactly_when_its_tree_is(parts, data):
    text = "\n\n".join(["class Z:\n    pass", *parts, ""])
    other = "\n\n".join(["class Z:\n    pass", *data.draw(st.permutations(parts)), ""])
    tree, other_tree = parse_python(text), parse_python(other)
    assume(tree)
    assert same("a.py", text, ast.unparse(tree))
    assert same("a.py", text, other) == (other_tree is not None and ast.dump(tree) == ast.dump(other_tree))


@pytest.mark.parametrize(
    "comment", ["# noqa: F401", "#NOQA", "# type: ignore[attr-defined]", "# why  # pylint: disable=all"]
)
def test_a_comment_that_instructs_a_tool_is_a_change(comment):
    assert not same("a.py", "import a\nimport b\n", f"import a  {comment}\nimport b\n")
    assert not same("a.py", f"import a\nimport b  {comment}\n", f"import a  {comment}\nimport b\n")
    assert same("a.py", f"import a  {comment}\nimport b\n", f"\nimport a  {comment}\nimport  b  # Why.\n")

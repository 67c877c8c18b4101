import pytest

from evo.core.report import Line
from evo.edits import parse_python, syntax_error


@pytest.mark.parametrize(
    ("path", "text", "number"),
    [
        ("a.py", "x = 1\ndef f(:\n", 2),
        ("a.py", "x = 1\nreturn x\n", 2),
        ("a.py", "class A:\n    x = 1\n\n    def f(self):\n        break\n", 5),
        ("a.py", "x = 1\n\ndef f(): ...\nfrom __future__ import annotations\n", 4),
        ("a.py", "x = 1\n\ndef f(): ...\nif f:\n    global x\n", 5),
        ("a.json", '{\n"a": 1,\n"b" 2}', 3),
        ("a.json", "[" * 100_000, 1),
        ("a.toml", "a = 1\nb = \n", 2),
    ],
    ids=lambda value: str(value)[:15],
)
def test_an_error_is_fatal_and_has_its_line(path, text, number):
    finding = syntax_error(path, text)
    assert (finding.line, finding.fatal) == (Line(path, number), True)


def test_an_error_that_moves_keeps_its_message():
    assert syntax_error("a.py", "x = 'a\n").message == syntax_error("a.py", "\n\nx = 'a\n").message


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "\ufeffx = '\\d'\nassert (x is 1, 2)\n"),
        ("a.py", "# coding: latin-1\nx = '\udce9'\n"),
        ("a.py", "global x\nx = '''\n\ndef f(:\n'''\n"),
        ("a.json", "\ufeff{}"),
        ("web/tsconfig.json", "{ // a comment\n}"),
        ("a.rs", "fn ("),
    ],
)
def test_what_its_own_tools_accept_is_no_error(path, text):
    assert syntax_error(path, text) is None


@pytest.mark.parametrize(
    "text",
    [
        "\0",
        "\ud800",
        "(" * 100_000,
        "-" * 100_000 + "1",
        "1" + "+1" * 100_000,
        "# coding: none\n",
        "# coding: hex\n",
    ],
    ids=lambda text: ascii(text[:15]),
)
def test_pathological_python_is_only_unparsable(text):
    assert parse_python(text) is None
    assert syntax_error("a.py", text).fatal

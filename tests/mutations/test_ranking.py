import ast
import colorsys
import heapq
import inspect
import os
import subprocess
import sys
import textwrap
import warnings
from collections import UserDict
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evo.core.candidate import encode
from evo.core.report import Failure, Line, Suspect
from evo.mutations import mutations
from evo.mutations.templates import TEMPLATES
from tests.mutations.trial import mutate

AWKWARD = """\
import functools
LIMIT = 3; STEP = -1.5
@functools.cache
async def work(a, /, *rest, é=2, **options):
    '''Words.'''
    if a: return f"{a!r:>{é}} and {rest[0]}" 'more'
    elif (n := len(rest)) > 1: a += 1; del rest
    def inner():
        nonlocal a
        yield a[1:, ::2], *rest
    match options:
        case {"k": 1} | [2, *_] if a: pass
    try:
        await a(x for x in rest if x)
    except* OSError as error:
        print('''one
two''', error, \\
            sep="é" * é)
class Empty: size: int = 0
"""
SAMPLES = [AWKWARD, *map(inspect.getsource, [heapq.nsmallest, colorsys.rgb_to_hls, textwrap.dedent])]
MESSAGES = ["", "assert 3 == 4", "assert 'a\\'' == \"b\"", "KeyError: 'k' NoneType", "DID NOT RAISE OSError"]


def tree(text):
    with warnings.catch_warnings(action="ignore"):
        compile(encode(text), "code.py", "exec")
        return ast.dump(ast.parse(encode(text)))


@settings(max_examples=30)
@given(st.sampled_from(SAMPLES), st.sampled_from(MESSAGES), st.booleans(), st.data())
def test_mutations_compile_and_differ_from_the_code_and_from_each_other(code, message, wide, data):
    lines = data.draw(st.lists(st.integers(1, code.count("\n") + 2), min_size=1, max_size=3))
    made = islice(mutate(code, message=message, wide=wide, lines=lines), 80)
    trees = [tree(code), *(tree(mutation.applied(code)) for mutation in made)]
    assert len(set(trees)) == len(trees)


def test_the_wide_tier_holds_the_narrow_one():
    code = "def f(a, b):\n    return a[0] < b\n"
    narrow, wide = (list(mutate(code, wide=wide)) for wide in (False, True))
    assert {m.lines for m in narrow} < {m.lines for m in wide}
    assert {m.template for m in narrow} <= {template.name for template in TEMPLATES if not template.wide}


def test_the_order_does_not_depend_on_the_hash_seed():
    script = (
        "import sys, itertools; from tests.mutations.trial import mutate;"
        "print(list(itertools.islice(mutate(sys.stdin.read(), message='KeyError'), 200)))"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            input=SAMPLES[1].encode(),
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        for seed in "12"
    }
    assert len(printed) == 1


@pytest.mark.parametrize(
    "code",
    [
        "\ufeffx = 'é' if a < b else 0  # ünï\n",
        "def f(a, b):\r\n\treturn ('日本', a < b)  # keep\r\n",
        "# coding: latin-1\nx = ('\udce9\udce9', a < b)  # \udcff",
        "# coding: latin-1\nx = ('é', a < b)",
        "s = '\x0c\u2028'\n\x0c\nx = a   <   b\n",
    ],
)
def test_the_rest_of_a_line_is_kept_whatever_its_bytes(code):
    assert next(mutate(code)).applied(code) == code.replace("<", "<=")


def test_only_the_suspect_statement_changes():
    code = "def f(a, b):\n    a += 1\n    b -= a  # why\n    return a < b\n"
    made = list(mutate(code, lines=[3], wide=False))
    assert {(m.start, m.end) for m in made} == {(3, 3)}
    assert all(m.lines[0].endswith("  # why") for m in made)


def test_the_defaults_and_constants_that_a_suspect_reads_are_suspect_too():
    code = "RATE = 2\nOTHER = 3\ndef f(a=1):\n    return a * RATE\n"
    assert {m.start for m in mutate(code, lines=[4], wide=False)} == {1, 3, 4}


def test_the_likelier_line_goes_first_and_does_not_starve_the_other():
    files = {"a.py": "def f(a, b):\n    x = a < b\n    y = a < b or a[b - 1] + 2 * b > len(a)\n"}
    suspects = [Suspect(Line("a.py", 3), 0.9), Suspect(Line("a.py", 2), 0.67)]
    starts = [m.start for m in islice(mutations(files, suspects, [], wide=True), 25)]
    assert starts[0] == 3
    assert 2 in starts


def test_the_failure_changes_the_order():
    code = "def f(total, b):\n    if b < 2:\n        return totl\n"
    assert next(mutate(code, message="NameError: name 'totl' is not defined")).lines == (
        "        return total",
    )
    assert next(mutate(code, message="assert 4 == 5")).start == 2


def test_only_the_files_of_the_suspects_are_read():
    read = set()

    class Watched(UserDict):
        def __getitem__(self, path):
            read.add(path)
            return super().__getitem__(path)

    files = Watched({f"{i}.py": "def f(a):\n    return a + 1\n" for i in range(100)})
    assert list(mutations(files, [Suspect(Line("7.py", 2), 1)], [Failure("assert 1 == 2")], wide=True))
    assert read == {"7.py"}


def test_loops_that_cannot_end_are_not_proposed():
    code = "def f(n):\n    i = 0\n    while i < n:\n        print(n)\n        i += 1\n"
    steps = {m.lines for m in mutate(code, lines=[5])}
    assert ("        i += 2",) in steps
    assert not steps & {("        i -= 1",), ("        i += 0",), ("        i *= 1",), ()}


@pytest.mark.parametrize(
    ("path", "code"), [("a.py", ""), ("a.py", "def f(:\n"), ("a.py", "x = 1\0\n"), ("a.md", "1 + 1\n")]
)
def test_a_file_that_is_not_code_gives_nothing(path, code):
    assert list(mutate(code, path=path)) == []


def test_a_suspect_in_a_deleted_file_gives_nothing():
    assert list(mutations({}, [Suspect(Line("gone.py", 1), 1)], [], wide=True)) == []


def test_a_message_that_compares_one_string_in_two_kinds_of_quotes_is_no_clue():
    assert list(mutate("x = 'a'\n", message="assert 'a' == \"a\"")) == list(mutate("x = 'a'\n"))

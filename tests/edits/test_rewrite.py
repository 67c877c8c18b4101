import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo.core.errors import RefusedEditError
from evo.edits import apply_functions, syntax_error

SHOP = '''\
"""A shop."""

import os


class Cart:
    def __init__(self):
        self.items = load()

    @cached
    def total(self):
        """The sum.

        Net.
        """
        return -sum(self.items)


def total(carts):
    return 0
'''
MENDED = SHOP.replace("-sum", "sum")
GOOD = "def total(self):\n    return sum(self.items)\n"
BAD = GOOD.replace("sum", "-sum")


def rewritten(reply, text=SHOP, line=16, path="a.py"):
    return apply_functions(reply, {path: text}, path=path, line=line)[path]


def fence(code):
    return f"```python\n{code}```\n"


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"Here's the fix:\n\n{GOOD}\nIt doesn't negate (any more.",
        fence(f"import unittest\nfrom a import Cart\n{GOOD}\nitems = [1]\nprint(total(items))\n"),
        fence(f"{GOOD}\ndef test_total():\n    assert total(Cart()) == 0\n"),
        fence(
            "class Cart:\n    def __init__(self):\n        self.items = []\n\n"
            + textwrap.indent(GOOD, "    ")
        ),
        fence("class Solution:\n" + textwrap.indent(GOOD, "    ")),
        fence(textwrap.indent(GOOD, " " * 8)),
        fence(GOOD.replace("    ", "\t")),
        fence(GOOD.replace("    ", "  ")),
        fence(f"@cached\n{GOOD}"),
        fence(BAD) + "should be\n" + fence(GOOD),
        fence(GOOD) + "in place of\n" + fence(BAD),
        f"```python\n{GOOD}\nprint(total(",
        f"```python\n{GOOD}",
        f"<think>{fence(GOOD.replace('sum', 'max'))}</think>{fence(GOOD)}",
    ],
)
def test_only_the_function_is_taken_from_a_reply(reply):
    assert rewritten(reply) == MENDED


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (fence(BAD), "same as before"),
        (fence(BAD.replace("-sum", "- sum") + "    # Mended.\n"), "same as before"),
        ("Remove the minus.", "`total`"),
        ("\r" + GOOD, "`total`"),
        pytest.param(GOOD + "\n" * 10_000, "10,000 lines", id="too long"),
        (fence(GOOD.replace("total", "other")), "`total`"),
        (fence("def total(self):\n    ...\n"), "`total`"),
        (fence("def total(self):\n    return sum(\n"), "`total`"),
        ("```python\ndef total(self):\n    amount = 0\n    amount += self.it", "`total`"),
        (fence("def total(self):\n    break\n"), "syntax error"),
    ],
)
def test_a_refusal_names_its_reason(reply, reason):
    with pytest.raises(RefusedEditError, match=reason):
        rewritten(reply)


def test_what_the_function_needs_comes_along():
    reply = fence(
        "import os, math, sys\nRATE = 2\nUNUSED = 3\n"
        "def total(self):\n    return taxed(self.net()) + len(os.sep)\n"
        "def net(self):\n    return sum(self.items)\n"
        "def taxed(net):\n    return math.ceil(net * RATE)\n"
    )
    above = "import os\nimport math\n\n\nRATE = 2\n\n\ndef taxed(net):\n    return math.ceil(net * RATE)\n"
    body = "taxed(self.net()) + len(os.sep)\n\n    def net(self):\n        return sum(self.items)"
    assert rewritten(reply) == SHOP.replace("import os\n", above).replace("-sum(self.items)", body)


def test_an_import_goes_above_a_function_on_the_first_line():
    new = "import math\ndef f(x):\n    return math.ceil(x)\n"
    assert rewritten(new, "def f(x):\n    return x\n", 1) == new


def test_a_second_function_of_the_file_is_replaced_too():
    old = "def f():\n    return 1\ndef g():\n    return 2\n"
    new = old.replace("return ", "return -")
    assert rewritten(new, old, 1) == new


def test_a_setter_does_not_replace_its_getter():
    old = "class A:\n    @property\n    def x(self):\n        return 1\n"
    old += "    @x.setter\n    def x(self, v):\n        self.v = 1\n"
    assert rewritten("def x(self, v):\n    self.v = v\n", old, 7) == old.replace("v = 1", "v = v")


def test_an_inner_function_can_be_rewritten_alone_or_with_its_outer_one():
    old = "def f():\n    def g():\n        return 1\n    return g\n"
    new = old.replace("1", "2")
    assert rewritten("def g():\n    return 2\n", old, 3) == rewritten(new, old, 3) == new


def test_strings_of_several_lines_keep_their_value():
    old = 'class A:\n    def f(self):\n        return """\n        a\n        """ * 1\n'
    dedented = textwrap.dedent(old.removeprefix("class A:\n"))
    assert rewritten(dedented.replace("1", "2"), old, 2) == old.replace("1", "2")
    assert rewritten('def f(self):\n    return """\nb\n"""\n', old, 2).endswith(
        '        return """\nb\n"""\n'
    )


def test_line_ends_and_undecodable_bytes_stay():
    old = "\ufeffdef f():\r\n    # caf\udce9\r\n    return 1"
    assert rewritten("def f():\n    # caf\ufffd\n    return 2\n", old, 1) == old.replace("1", "2")


def test_outside_any_function_the_fenced_code_replaces_the_file():
    old, new = "RATE = 1\nTAX = RATE * 2\n", "RATE = 3\nTAX = RATE * 2\n"
    assert rewritten(fence(old) + fence(new) + fence("print(TAX)\n"), old, 1) == rewritten(new, old, 1) == new
    for reply in [fence(old) + fence("print(TAX)\n"), f"```python\n{new}", "Done"]:
        with pytest.raises(RefusedEditError):
            rewritten(reply, old, 1)


def test_a_rust_method_is_replaced_with_what_it_needs():
    old = "use a::B;\n\nimpl Cart {\n    #[inline]\n    fn total(&self) -> u8 {\n        0\n    }\n}\n"
    reply = (
        "```rust\nuse std::cmp::max;\nfn total(&self) -> u8 {\n    max(one(), 2)\n}\n"
        'fn one() -> u8 {\n    1\n}\nfn main() {\n    println!("'
    )
    new = old.replace("B;", "B;\nuse std::cmp::max;").replace("0", "max(one(), 2)")
    assert rewritten(reply, old, 6, "a.rs") == new + "\nfn one() -> u8 {\n    1\n}\n"


def test_a_typescript_function_stays_exported():
    old = "export function ok(a: string): boolean {\n  return true;\n}\n"
    reply = "Here's how:\nfunction ok(a: string): boolean {\n    return a > '';\n}\nconsole.log(ok('a'));\n"
    assert rewritten(reply, old, 2, "a.ts") == old.replace("true", "a > ''")


PIECES = [
    GOOD,
    BAD,
    "```\n",
    "class Cart:\n",
    "    ",
    "@a\n",
    '"""',
    "(",
    "\0",
    "\ud800",
    "\r",
    "\f",
    "x = 1\n",
]


@given(st.lists(st.sampled_from([*PIECES, "import x; y = 1\n", "def total(): x\n"])).map("".join))
def test_any_reply_gives_valid_python_or_a_refusal(reply):
    try:
        text = rewritten(reply)
    except RefusedEditError:
        text = SHOP
    assert syntax_error("a.py", text) is None


def test_a_function_does_not_replace_the_method_that_has_its_name():
    assert rewritten(fence(f"{GOOD}\ndef total(carts):\n    return 0\n")) == MENDED


def test_a_fragment_does_not_replace_the_whole_file():
    with pytest.raises(RefusedEditError, match="whole file"):
        rewritten(fence("import os.path\n"), line=3)

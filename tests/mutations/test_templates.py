import re
from itertools import islice
from pathlib import Path
from textwrap import indent

import pytest

from evo.mutations.templates import TEMPLATES
from tests.mutations.trial import mutate

MODULE = """\
LOW_LIMIT = 1
TOP_LIMIT = 9
OTHER = 5


def tidy(text, strict=False):
    return text


class Box:
    def reset(self, a):
        self.size = self.width = self.height = self.left = self.right = self.top = self.tag = a.total
        self.cache.clear()

    def work(self, a, b, strict):
"""

# The template, the body of `work` with «before→after», and the failure if it takes one.
EXAMPLES = [
    ("comparison", "return a «<→<=» b  # a < b"),
    ("comparison", "return (a) «not in→in» (b)"),
    ("comparison", "return (a  # < is right\n    «<→>» b)"),
    ("arithmetic", "a «+=→-=» b"),
    ("accumulation", "a «=→+=» b"),
    ("connective", "return a «and b and→or b or» strict"),
    ("sign", "return «-→»a"),
    ("swap_operands", "return «a - b * 2→b * 2 - a»"),
    ("swap_operands", "return «a - b - strict→strict - (a - b)»"),
    ("swap_items", "return «a, b→b, a»"),
    ("regroup", "return «a + b / 2→(a + b) / 2»"),
    ("number", "return a[«-1→0»]"),
    ("number", "return a * «60→3600»", "assert 120 == 7200"),
    ("constant", "return «True→False»"),
    ("string", "a['colour'] = b['«color→colour»']"),
    ("string", "return f'{a}«;→,» {b}'", "assert 'x; y' == 'x, y'"),
    ("off_by_one", "return range(«a→a + 1»)"),
    ("off_by_one", "return b * «len(a)→(len(a) - 1)»"),
    ("bounds", "return a[«b:→:b»]"),
    ("default_value", "return «None→[]»"),
    ("variable", "return a - «a→b»"),
    ("variable", "a1 = a2 = a3 = a4 = a5 = 0\nreturn «a1→strict»"),
    ("global_name", "return «LOW→TOP»_LIMIT"),
    ("any_global", "return «LOW_LIMIT→OTHER»"),
    ("sibling", "return «min→max»(a)"),
    ("sibling", "return a.«startswith→endswith»(b)"),
    ("attribute", "return self.«width→height»"),
    ("attribute", "return self.«width→tag»"),
    ("field", "if a > self.size:\n    return 0\nreturn «a→self.size»"),
    ("qualify", "return «→self.»size"),
    ("swap_arguments", "return divmod(«a, b→b, a»)"),
    ("drop_argument", "return sorted(a«, reverse=True→»)"),
    ("add_argument", "return tidy(a«→, strict=strict»)"),
    ("any_argument", "return print(a«→, b»)"),
    ("unwrap", "return «abs(a - b)→(a - b)» * 2"),
    ("wrap", "return a«→.strip()»"),
    ("missing_call", "return a.lower«→()»"),
    ("negation", "if «a or b→not (a or b)»:\n    return 1"),
    ("negation", "return «→not »self.size", "assert False"),
    ("none_test", "if «not a→a is None»:\n    return 1"),
    ("drop_clause", "return a« and b→»"),
    ("add_clause", "if «→b < len(a) and »a[b]:\n    return 1"),
    ("replace_condition", "if «a > 3→b is None»:\n    return 1"),
    ("drop_operand", "return a« * b→»"),
    ("add_operand", "return «b→max(b, a)»"),
    ("replace_expression", "print(len(a))\nreturn «b→len(a)»"),
    ("replace_constant", "return tidy(a, «None→strict»)"),
    ("add_item", "return isinstance(a, «list→(list, tuple)»)"),
    ("add_item", "return a in ('IF', 'FOR'«→, 'CASE'»)", "assert 'case' == 1"),
    ("drop_item", "return a in (1, «2, →»3)"),
    ("keyword_name", "return tidy(a, «strikt→strict»=True)"),
    ("complete", "return a«→.total»"),
    ("borrow_option", "print(a, end='')\nprint(b«→, end=''»)"),
    ("borrow_clause", "print(isinstance(b, str))\nif «→isinstance(a, str) and »a > 'x':\n    return 1"),
    ("any_argument", "return divmod(«→a, »b)"),
    ("string", "return f'«<{a}>→[{a}>»'", "assert '<1>.' == '[1>!'"),
    ("enclose", "return [«→a»]"),
    ("fallback", "return a«[b]→.get(b, 0)»", "KeyError: 'x'"),
    (
        "raise_guard",
        "«→if b == 0:\n    raise ValueError\n»return a / b",
        "DID NOT RAISE <class 'ValueError'>",
    ),
    ("raise_instead", "«return None→raise KeyError»", "DID NOT RAISE <class 'KeyError'>"),
    ("exit_guard", "«→if not a:\n    return 0\n»return sum(a) / len(a)"),
    ("skip_guard", "«→if a is not None:\n    »a.close()"),
    ("catch", "try:\n    a()\nexcept «OSError→(OSError, KeyError)»:\n    pass", "KeyError: 1"),
    ("keyword", "for x in a:\n    «break→continue»"),
    ("lost_result", "«→a = »a.strip()\nreturn a"),
    ("delete", "«a.pop()\n→»return a"),
    ("reorder", "«a.pop()\nb.pop()→b.pop()\na.pop()»"),
    ("reindent", "for x in a:\n    b += x\n«    →»return b"),
    ("complete", "print(pow(a.x, 7))\nreturn «a.x→pow(a.x, 7)»"),
    ("insert_fragment", "«→self.cache.clear()\n»return b"),
    ("replace_statement", "self.«stash.close→cache.clear»()"),
    ("insert_update", "seen = set()\nfor x in a:\n    «→seen.add(x)\n    »yield x"),
    ("insert_exit", "a += b«→\nreturn a»"),
]


def module(body, side):
    return MODULE + indent(re.sub("(?s)«(.*?)→(.*?)»", side, body), " " * 8) + "\n"


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example[0])
def test_a_template_makes_its_example(example):
    name, body, *message = example
    before, after = module(body, r"\1"), module(body, r"\2")
    lines = range(MODULE.count("\n") + 1, before.count("\n") + 1)
    wide = next(template.wide for template in TEMPLATES if template.name == name)
    made = mutate(before, message="".join(message), lines=lines, wide=wide)
    assert next((m.template for m in made if m.applied(before) == after), None) == name


def test_every_template_has_an_example_and_is_in_the_manual():
    names = {template.name for template in TEMPLATES}
    assert names == {example[0] for example in EXAMPLES} | {"missing_import"}
    assert names <= set(re.findall(r"`(\w+)`", (Path(__file__).parents[2] / "docs/offline.md").read_text()))


def test_a_missing_module_is_imported_below_the_docstring():
    code = '"""Roots."""\ndef root(x):\n    return math.sqrt(x)\n'
    first = next(mutate(code, message="NameError: name 'math' is not defined"))
    assert first.applied(code) == code.replace("def", "import math\ndef")


@pytest.mark.parametrize(
    ("check", "text"),
    [
        ("with pytest.raises(ValueError, match=r'^[Nn]o (zero|nil)\\.$'):", "No zero."),
        ("with pytest.raises(ValueError, match=re.escape('b (zero)')):", "b (zero)"),
        ("with self.assertRaisesRegex(ValueError, 'by.*zero'):", "by zero"),
    ],
)
def test_a_guard_raises_what_the_test_waits_for(check, text):
    code = "def ratio(a, b):\n\treturn a / b\n"
    test = f"def test():\n    {check}\n        ratio(1, 0)\n"
    first = next(mutate(code, message="ZeroDivisionError: division by zero", test=test))
    assert first.lines == ("\tif b == 0:", f'\t\traise ValueError("{text}")', "\treturn a / b")


def test_a_guard_refuses_the_values_that_a_function_does_not_handle():
    code = (
        "def scale(unit, n):\n    if unit == 'm':\n        return n\n    if unit == 'km':\n        n *= 9\n"
    )
    made = islice(mutate(code, message="Failed: DID NOT RAISE <class 'KeyError'>"), 10)
    assert "    if unit not in ('m', 'km'):" in [mutation.lines[0] for mutation in made]


@pytest.mark.parametrize("path", ["a.ts", "a.rs", "a.go", "a.c"])
def test_other_languages_get_swaps_of_one_token_outside_strings_and_comments(path):
    code = 'let v: Vec<u8> = f(a < b, "x > 1"); // 2 + 2\n/*\n1 + 1\n*/\n'
    made = [mutation.lines for mutation in mutate(code, path=path)]
    assert made == [(code.split("\n")[0].replace("a < b", f"a {sign} b"),) for sign in ("<=", ">", ">=")]

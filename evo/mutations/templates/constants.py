"""A wrong constant, bound or slice."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from evo.mutations.kinds import last_name
from evo.mutations.site import Site
from evo.mutations.template import Edits, template
from evo.mutations.text import Edit
from evo.mutations.words import likeness

EMPTY = ("None", "0", '""', "[]", "{}", "False", "True", "1", "-1", "()", "set()")
_STRING = re.compile(r"""(?s)([a-zA-Z]*("{3}|'{3}|"|'))(.*)\2""")


@template(0.6, cures=("off by one", "IndexError"))
def number(node: ast.Constant | ast.UnaryOp, site: Site) -> Edits:
    """`1` to `0` or `2`, to a number nearby in the code, or by as much as the result was wrong."""
    code = site.source.code(node)
    if not re.fullmatch(r"-?\d[\d_]{0,17}(\.\d*)?", code) or isinstance(site.parent(node), ast.UnaryOp):
        return
    value: float = ast.literal_eval(code)
    nearby = [n for n in site.scope.constants if isinstance(n, int | float) and type(n) is type(value)]
    fits = dict.fromkeys([2, value * 2, value / 2, value * 10, value / 10, *nearby[:20]], 0.02)
    fits |= {0: 0.1, 1: 0.1, -1: 0.06, value + 1: 0.35, value - 1: 0.35 if value else 0.15}
    for got, wanted in site.clues.numbers[:6]:
        for new in [value + wanted - got, *([value * wanted / got] if got else [])]:
            if (new := round(new, 9)) == round(new, 4):
                fits[new] = max(fits.get(new, 0), 0.3 if got == value else 0.08)
    for new, fit in fits.items():
        if new != value and (isinstance(value, float) or new % 1 == 0):
            yield site.replace(node, repr(type(value)(new)), fit)


@template(0.3, cures=("truth",))
def constant(node: ast.Constant, site: Site) -> Edits:
    """`True` to `False`."""
    if isinstance(node.value, bool):
        yield site.replace(node, str(not node.value))


@template(0.1, cures=("KeyError", "spelling"))
def string(node: ast.Constant | ast.JoinedStr, site: Site) -> Edits:
    """A string to a similar one in the file, or changed where the result differed from the expected one."""
    start, end = site.source.span(node)
    if not (literal := _STRING.fullmatch(site.source.text[start:end])):
        return
    old, start, end = literal[3], start + literal.start(3), start + literal.end(3)
    for got, wanted in site.clues.strings[:6]:
        yield from (Edit(start, end, new, fit) for new, fit in _corrections(old, got, wanted))
    if len(old) < 80 and isinstance(node, ast.Constant):
        for new in [*site.clues.quoted, *site.source.strings[:500]]:
            if (fit := likeness(old, new)) > 0.4:
                yield Edit(start, end, new, fit**3 / 2)
        yield from (Edit(start, end, new, 0.02) for new in ("", " ", old.lower(), old.upper(), old.strip()))


def _corrections(old: str, got: str, wanted: str) -> Iterator[tuple[str, float]]:
    """What a literal would have to be, if it is the reason why a test `got` one text and `wanted` another."""
    for wrong, right in _differences(got, wanted):
        if not wrong:
            yield from ((new, 0.3) for new in (old + right, right + old))
        elif wrong in old:
            yield old.replace(wrong, right), 3


@lru_cache(maxsize=64)
def _differences(got: str, wanted: str) -> list[tuple[str, str]]:
    """All from the first difference of two texts to the last, and then the first few apart."""
    spans = [span for change, *span in SequenceMatcher(None, got, wanted).get_opcodes() if change != "equal"]
    whole = [spans[0][0], spans[-1][1], spans[0][2], spans[-1][3]]
    return [(got[start:end], wanted[first:last]) for start, end, first, last in [whole, *spans[:4]]]


@template(0.25, cures=("off by one", "IndexError"))
def off_by_one(node: ast.Name | ast.Attribute | ast.Call | ast.Subscript | ast.BinOp, site: Site) -> Edits:
    """`n` to `n + 1` or `n - 1`, and back."""
    if _is_shifted(node) and isinstance(node, ast.BinOp):
        yield site.replace(node, site.code(node.left))
    elif site.is_value(node) and not _is_shifted(parent := site.parent(node)):
        in_range = isinstance(parent, ast.Call) and last_name(parent) == "range"
        bound = in_range or isinstance(parent, ast.Slice)
        index = node is getattr(parent, "slice", None)
        place = 1 if bound else 0.6 if index else 0.12 if site.kind(node) is None else 0.4
        if not isinstance(parent, ast.Attribute) and not site.is_condition(node):
            fit = place * site.suits(node, "number") / 2
            yield from (site.replace(node, f"{site.code(node)} {sign} 1", fit) for sign in "+-")


def _is_shifted(node: ast.AST | None) -> bool:
    match node:
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant(value=int())):
            return True
    return False


@template(0.15, cures=("off by one",))
def bounds(node: ast.Slice | ast.Call, site: Site) -> Edits:
    """`a[i:]` to `a[:i]`, `a[:n]` to `a[1:n]`, and `range(n)` to `range(1, n + 1)`."""
    match node:
        case ast.Slice():
            low, high = (site.code(bound) if bound else "" for bound in (node.lower, node.upper))
            step = f":{site.code(node.step)}" if node.step else ""
            ends = [("", high), (low, ""), (low or "1", high), (low, high or "-1"), (high, low)]
            yield from (site.replace(node, f"{a}:{b}{step}", 0.3) for a, b in ends)
        case ast.Call(func=ast.Name(id="range"), args=[stop]):
            for code in (f"1, {site.code(stop)}", f"1, {site.code(stop)} + 1"):
                yield Edit(*site.source.span(stop), code)


@template(0.06, wide=True, cures=("None",))
def default_value(node: ast.expr, site: Site) -> Edits:
    """What is returned, assigned, passed or taken by default, to `None`, `0`, `[]` or the like."""
    holder = ast.Return | ast.Assign | ast.AnnAssign | ast.keyword | ast.arguments | ast.Call
    if site.is_value(node) and isinstance(site.parent(node), holder):
        fit = 1 if site.source.code(node) in EMPTY else 0.01
        yield from (site.replace(node, code, fit) for code in EMPTY)

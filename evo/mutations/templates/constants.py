"""A wrong constant, bound or slice."""

import ast
import re
from itertools import takewhile

from evo.mutations.kinds import last_name
from evo.mutations.site import Edits, Site, template
from evo.mutations.text import Edit
from evo.mutations.words import likeness

EMPTY = ("None", "0", '""', "[]", "{}", "False", "True", "1", "-1", "()")


@template(0.5, cures=("off by one", "IndexError"))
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


@template(0.15, cures=("KeyError", "spelling"))
def string(node: ast.Constant | ast.JoinedStr, site: Site) -> Edits:
    """A string to a similar one in the file, or changed where the result differed from the expected one."""
    start, end = site.source.span(node)
    if not (
        literal := re.fullmatch(r"""(?s)([a-zA-Z]*("{3}|'{3}|"|'))(.*)\2""", site.source.text[start:end])
    ):
        return
    old, start, end = literal[3], start + literal.start(3), start + literal.end(3)
    for got, wanted in site.clues.strings[:6]:
        wrong, right = _difference(got, wanted)
        if wrong and wrong in old:
            yield Edit(start, end, old.replace(wrong, right), 3)
        elif not wrong:
            yield from (Edit(start, end, new, 0.3) for new in (old + right, right + old))
    if len(old) < 40 and isinstance(node, ast.Constant):
        alike = ((new, likeness(old, new)) for new in site.source.strings[:500] if new != old)
        yield from (Edit(start, end, new, fit**3 / 2) for new, fit in alike if fit > 0.4)
        yield from (Edit(start, end, new, 0.02) for new in ("", " ", old.lower(), old.upper(), old.strip()))


def _difference(one: str, other: str) -> tuple[str, str]:
    head = len(list(takewhile(bool, map(str.__eq__, one, other))))
    tail = len(list(takewhile(bool, map(str.__eq__, reversed(one[head:]), reversed(other[head:])))))
    return one[head : len(one) - tail], other[head : len(other) - tail]


@template(0.35, cures=("off by one", "IndexError"))
def off_by_one(node: ast.Name | ast.Attribute | ast.Call | ast.Subscript | ast.BinOp, site: Site) -> Edits:
    """`n` to `n + 1` or `n - 1`, and back."""
    if _is_shifted(node) and isinstance(node, ast.BinOp):
        yield site.replace(node, site.code(node.left))
    elif site.is_value(node) and not _is_shifted(parent := site.parent(node)):
        bound = isinstance(parent, ast.Slice) or (
            isinstance(parent, ast.Call) and last_name(parent) == "range"
        )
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


@template(0.04, wide=True, cures=("None",))
def default_value(node: ast.Return | ast.Assign | ast.AnnAssign | ast.keyword, site: Site) -> Edits:
    """What is returned, assigned or passed, to `None`, `0`, `[]` or the like."""
    if node.value is None:
        yield from (site.replace(node, f"return {code}") for code in EMPTY if isinstance(node, ast.Return))
    else:
        fit = 1 if site.source.code(node.value) in EMPTY else 0.02
        yield from (site.replace(node.value, code, fit) for code in EMPTY)

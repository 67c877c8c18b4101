"""A wrong operator, and operands in the wrong order."""

import ast
from itertools import combinations, pairwise

from evo.mutations.site import Site, grouped
from evo.mutations.template import Edits, template
from evo.mutations.text import Edit

RARE = 0.04
"""The fit of an everyday operator that the tables do not name."""
COMPARISONS: dict[type, dict[str, float]] = {
    ast.Lt: {"<=": 0.5, ">": 0.2, ">=": 0.12, "!=": 0.04, "==": 0.04},
    ast.LtE: {"<": 0.5, ">=": 0.2, ">": 0.12, "==": 0.06, "!=": 0.02},
    ast.Gt: {">=": 0.5, "<": 0.2, "<=": 0.12, "!=": 0.04, "==": 0.04},
    ast.GtE: {">": 0.5, "<=": 0.2, "<": 0.12, "==": 0.06, "!=": 0.02},
    ast.Eq: {"!=": 0.35, "<=": 0.12, ">=": 0.12, "<": 0.04, ">": 0.04, "in": 0.02, "is": 0.01},
    ast.NotEq: {"==": 0.35, "<": 0.08, ">": 0.08, "<=": 0.03, ">=": 0.03, "not in": 0.02, "is not": 0.01},
    ast.Is: {"is not": 0.3, "==": 0.1, "in": 0.02, "!=": 0.01},
    ast.IsNot: {"is": 0.3, "!=": 0.1, "not in": 0.02, "==": 0.01},
    ast.In: {"not in": 0.3, "==": 0.02},
    ast.NotIn: {"in": 0.3, "!=": 0.02},
}
ARITHMETIC: dict[type, dict[str, float]] = {
    ast.Add: {"-": 0.6, "*": 0.15, "/": 0.03, "|": 0.02},
    ast.Sub: {"+": 0.6, "*": 0.06, "/": 0.06, "%": 0.02},
    ast.Mult: {"/": 0.3, "+": 0.3, "**": 0.1, "//": 0.1, "-": 0.06},
    ast.Div: {"//": 0.4, "*": 0.35, "%": 0.08, "-": 0.06},
    ast.FloorDiv: {"/": 0.45, "%": 0.25, "*": 0.15},
    ast.Mod: {"//": 0.4, "/": 0.15, "*": 0.05},
    ast.Pow: {"*": 0.5},
    ast.LShift: {">>": 0.6, "*": 0.1},
    ast.RShift: {"<<": 0.6, "//": 0.1},
    ast.BitAnd: {"|": 0.5, "^": 0.25, "-": 0.05},
    ast.BitOr: {"&": 0.5, "^": 0.25, "-": 0.05},
    ast.BitXor: {"&": 0.35, "|": 0.35, "**": 0.2},
}


@template(1.0, cures=("off by one", "truth", "IndexError", "not raised"))
def comparison(node: ast.Compare, site: Site) -> Edits:
    """`a < b` to `a <= b`."""
    for operator, (left, right) in zip(node.ops, pairwise([node.left, *node.comparators]), strict=True):
        ordered = site.suits(right, "number")
        others = () if site.source.code(right) == "None" else ("==", "!=", "<", "<=", ">", ">=")
        for sign, fit in (dict.fromkeys(others, RARE) | COMPARISONS[type(operator)]).items():
            new_order = sign[0] in "<>" and isinstance(operator, ast.Eq | ast.NotEq)
            yield site.between(left, right, sign, fit * ordered if new_order else fit)


@template(0.7, cures=("sign", "rounding", "operand"))
def arithmetic(node: ast.BinOp | ast.AugAssign, site: Site) -> Edits:
    """`a + b` to `a - b`, and `a += b` to `a -= b`."""
    left, right, suffix = (
        (node.left, node.right, "") if isinstance(node, ast.BinOp) else (node.target, node.value, "=")
    )
    sequences = {site.kind(left), site.kind(right)} & {"text", "collection"}
    numeric = 0.05 if sequences and isinstance(node.op, ast.Add | ast.Mod | ast.Mult) else 1
    fits = dict.fromkeys("+-*/%", RARE) | ARITHMETIC.get(type(node.op), {})
    yield from (site.between(left, right, sign + suffix, fit * numeric) for sign, fit in fits.items())
    if "operand" in site.clues.signs:  # These are the few that text and lists take too.
        yield from (site.between(left, right, sign + suffix, 0.3) for sign in "+%*")


@template(0.2)
def accumulation(node: ast.Assign | ast.AugAssign, site: Site) -> Edits:
    """`a = b` to `a += b`, and back."""
    if isinstance(node, ast.AugAssign):
        yield site.between(node.target, node.value, "=", 0.4)
    elif not isinstance(target := node.targets[-1], ast.Tuple):
        if isinstance(target, ast.Name) and target.id not in site.variables(node, None):
            return
        for sign, fit in {"+=": 0.8, "-=": 0.1, "*=": 0.05, "|=": 0.05}.items():
            yield site.between(target, node.value, sign, fit * (1 if site.in_loop else 0.3))


@template(0.5, cures=("truth",))
def connective(node: ast.BoolOp, site: Site) -> Edits:
    """`a and b` to `a or b`."""
    word = "or" if isinstance(node.op, ast.And) else "and"
    signs = [site.between(left, right, word) for left, right in pairwise(node.values)]
    text = site.source.text
    kept = [text[one.end : other.start] for one, other in pairwise(signs)]
    yield Edit(signs[0].start, signs[-1].end, word.join(["", *kept, ""]))
    yield from signs if kept else ()


@template(0.2, cures=("sign",))
def sign(node: ast.expr, site: Site) -> Edits:
    """`-a` to `a` and back, and `~a` to `not a`."""
    is_signed = isinstance(site.parent(node), ast.UnaryOp)
    if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not):
        yield site.replace(node, site.code(node.operand), 0.5)
        other = "not " if isinstance(node.op, ast.Invert) else "-"
        yield site.replace(node, other + site.code(node.operand), 0.2)
    elif site.is_value(node) and site.kind(node) == "number" and not is_signed:
        yield site.replace(node, f"-{site.code(node)}", 0.06)


@template(0.15, cures=("sign",))
def swap_operands(node: ast.BinOp | ast.Compare | ast.BoolOp | ast.Subscript, site: Site) -> Edits:
    """`a - b` to `b - a`, and `grid[i][j]` to `grid[j][i]`."""
    match node:
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Mod() | ast.Pow() | ast.MatMult()):
            literal = isinstance(node.left, ast.Constant) or isinstance(node.right, ast.Constant)
            yield site.swap(node.left, node.right, 0.1 if literal else 1)
        case ast.BinOp(op=ast.Add() | ast.LShift() | ast.RShift() | ast.BitOr()):
            yield site.swap(node.left, node.right, 0.02 if site.kind(node) == "number" else 0.5)
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            yield site.swap(node.left, node.comparators[0], 0.1)
        case ast.BoolOp():
            yield from (site.swap(left, right, 0.15) for left, right in pairwise(node.values))
        case ast.Subscript(value=ast.Subscript() as row):
            yield site.swap(row.slice, node.slice)


@template(0.08)
def swap_items(node: ast.Tuple | ast.List | ast.IfExp | ast.DictComp | ast.Slice, site: Site) -> Edits:
    """`a, b` to `b, a`, and the two results of `a if c else b`."""
    match node:
        case ast.Tuple(elts=items) | ast.List(elts=items):
            for a, b in combinations(items, 2) if len(items) < 5 else pairwise(items):
                yield site.swap(a, b, 0.6)
        case ast.IfExp(body=first, orelse=second) | ast.DictComp(key=first, value=second):
            yield site.swap(first, second)
        case ast.Slice(lower=ast.expr() as first, upper=ast.expr() as second):
            yield site.swap(first, second, 0.3)


@template(0.1)
def regroup(node: ast.BinOp, site: Site) -> Edits:
    """`a + b / c` to `(a + b) / c`, and back."""

    def joined(left: str, operation: ast.BinOp, right: str) -> str:
        gap = site.between(operation.left, operation.right, "")
        return grouped(f"{left} {site.source.text[gap.start : gap.end]} {right}")

    left, right = site.code(node.left), site.code(node.right)
    if isinstance(inner := node.right, ast.BinOp) and {type(node.op), type(inner.op)} != {ast.Add}:
        first = joined(left, node, site.code(inner.left))
        yield site.replace(node, joined(first, inner, site.code(inner.right)))
    if isinstance(inner := node.left, ast.BinOp) and {type(node.op), type(inner.op)} != {ast.Add}:
        last = joined(site.code(inner.right), node, right)
        yield site.replace(node, joined(site.code(inner.left), inner, last))

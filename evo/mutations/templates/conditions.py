"""A condition that is the wrong way round, too wide or too narrow."""

import ast
from collections.abc import Iterator

from evo.mutations.site import Site, grouped
from evo.mutations.template import Edits, template


@template(0.3, cures=("truth",))
def negation(node: ast.expr, site: Site) -> Edits:
    """`a` to `not a`, and back."""
    parent = site.parent(node)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield site.replace(node, site.code(node.operand))
    elif isinstance(node, ast.Compare) and len(node.ops) == 1:
        return
    elif site.is_condition(node) or (isinstance(parent, ast.BoolOp) and site.is_condition(parent)):
        yield site.replace(node, f"not {site.code(node)}", 0.3 if isinstance(node, ast.BoolOp) else 1)
    elif isinstance(node, ast.Constant) or isinstance(parent, ast.UnaryOp):
        return
    elif site.is_value(node) and (site.kind(node) == "flag" or isinstance(parent, ast.BoolOp)):
        yield site.replace(node, f"not {site.code(node)}", 0.4)
    elif site.is_value(node) and isinstance(parent, ast.Return | ast.Assign | ast.keyword):
        yield site.replace(node, f"not {site.code(node)}", 0.3 if "truth" in site.clues.signs else 0.02)


@template(0.3, cures=("None",))
def none_test(node: ast.expr, site: Site) -> Edits:
    """`if a` to `if a is not None`, and back."""
    if site.is_condition(node) or isinstance(site.parent(node), ast.BoolOp):
        match node:
            case ast.Name() | ast.Attribute() | ast.Subscript():
                yield site.replace(node, f"{site.code(node)} is not None", 0.7)
            case ast.UnaryOp(op=ast.Not(), operand=ast.Name() | ast.Attribute() | ast.Subscript() as value):
                yield site.replace(node, f"{site.code(value)} is None", 0.7)
            case ast.Compare(value, [ast.Is() | ast.IsNot() as test], [ast.Constant(value=None)]):
                yield site.replace(node, ("not " if isinstance(test, ast.Is) else "") + site.code(value), 0.4)


@template(0.25, wide=True)
def drop_clause(node: ast.BoolOp | ast.IfExp, site: Site) -> Edits:
    """`a and b` to `a` or to `b`."""
    if isinstance(node, ast.IfExp):
        yield from (site.replace(node, site.code(result), 0.2) for result in (node.body, node.orelse))
        return
    word = " and " if isinstance(node.op, ast.And) else " or "
    for dropped in node.values:
        kept = word.join(site.code(value) for value in node.values if value is not dropped)
        yield site.replace(node, kept, 4 if isinstance(dropped, ast.Constant) else 1)


def clauses(node: ast.AST, site: Site) -> Iterator[tuple[str, str, float]]:
    """Tests that could be made at `node`: each with its opposite, and its fit."""
    inside = [part for part in ast.walk(node) if isinstance(part, ast.expr)]
    used = {site.source.code(part) for part in inside}
    for part in inside:
        if isinstance(part, ast.Subscript) and not isinstance(part.slice, ast.Slice | ast.Constant):
            whole, key = site.code(part.value), site.code(part.slice)
            yield f"{key} < len({whole})", f"{key} >= len({whole})", site.suits(part.slice, "number")
            yield f"{key} in {whole}", f"{key} not in {whole}", site.suits(part.slice, "text")
    variables = site.variables(node, None)
    fields = [code for code, part in site.expressions(node).items() if isinstance(part, ast.Attribute)]
    for name in [*(name for name in variables if name != "self"), *fields]:
        fit = 1 if name in used else 0.3
        yield name, f"not {name}", fit
        yield f"{name} is not None", f"{name} is None", fit * 0.6
        if site.scope.kinds.known.get(name) == "number":
            yield f"{name} > 0", f"{name} <= 0", fit * 0.4
            yield f"{name} >= 0", f"{name} < 0", fit * 0.4
    for code, part in site.expressions(node).items():
        if code not in used and (site.kind(part) == "flag" or site.is_condition(part)):
            yield grouped(code), grouped(f"not {grouped(code)}"), 0.4


@template(0.3, wide=True, cures=("None", "IndexError", "KeyError", "AttributeError"))
def add_clause(node: ast.expr, site: Site) -> Edits:
    """`a` to `b and a`, `a or not b` and the like."""
    if site.is_condition(node) or (isinstance(site.parent(node), ast.Return) and site.kind(node) == "flag"):
        old = site.code(node)
        for test, opposite, fit in clauses(node, site):
            yield site.replace(node, f"{test} and {old}", fit)
            yield site.replace(node, f"{opposite} or {old}", fit * 0.7)
            yield site.replace(node, f"{old} and {opposite}", fit * 0.4)
            yield site.replace(node, f"{old} or {test}", fit * 0.4)


@template(0.04, wide=True)
def replace_condition(node: ast.expr, site: Site) -> Edits:
    """A condition to another test altogether."""
    if site.is_condition(node):
        for test, opposite, fit in clauses(node, site):
            yield from (site.replace(node, code, fit) for code in (test, opposite))

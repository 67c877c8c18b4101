"""An expression that lacks a part, has one too many, or is the wrong one."""

import ast

from evo.mutations.kinds import last_name
from evo.mutations.site import Edits, Site, grouped, template
from evo.mutations.words import likeness


@template(0.06, wide=True)
def drop_operand(node: ast.BinOp, site: Site) -> Edits:
    """`a + b` to `a` or to `b`."""
    yield from (site.replace(node, site.code(operand)) for operand in (node.left, node.right))


@template(0.12, wide=True)
def add_operand(node: ast.expr, site: Site) -> Edits:
    """`a` to `a + b`, `a * b` or `max(a, b)`, for a value `b` at hand."""
    kind = site.kind(node)
    if (
        not site.is_value(node)
        or kind == "flag"
        or site.is_condition(node)
        or isinstance(site.parent(node), ast.Attribute)
    ):
        return
    forms = {"{a} + {b}": 1.0, "{b} + {a}": 0.6}
    if kind in ("number", None):
        forms = {
            "{a} + {b}": 1,
            "{a} - {b}": 0.8,
            "{a} * {b}": 0.5,
            "{b} + {a}": 0.3,
            "{a} / {b}": 0.2,
            "{a} % {b}": 0.1,
        }
        forms |= {"max({a}, {b})": 0.3, "min({a}, {b})": 0.3}
    old = site.code(node)
    place = (1 if isinstance(site.parent(node), ast.stmt) else 0.4) * (1 if kind else 0.3)
    values = site.variables(node, kind) | ({"2": 0.3} if kind == "number" else {})
    values |= {code: fit / 2 for code, fit in _expressions(node, site).items()}
    best = sorted((code for code in values if old not in (code, "0")), key=lambda code: -values[code])[:12]
    total = sum(values[code] for code in best) * sum(forms.values())
    for code in best:
        for form, fit in forms.items():
            yield site.replace(node, form.format(a=old, b=grouped(code)), place * fit * values[code] / total)


def _expressions(node: ast.expr, site: Site) -> dict[str, float]:
    """The function's other expressions that could be read at `node`, and how well their kinds agree."""
    kind, old = site.kind(node), site.source.code(node)
    return {
        code: site.suits(other, kind)
        for code, other in site.scope.expressions.items()
        if old not in code and (kind == "flag" or site.kind(other) != "flag") and site.can_read(other, node)
    }


@template(0.06, wide=True)
def replace_expression(node: ast.expr, site: Site) -> Edits:
    """An expression to another of the same function, or to a variable."""
    if site.is_value(node):
        old = site.source.code(node)
        others = _expressions(node, site) | (
            {} if isinstance(node, ast.Name) else site.variables(node, site.kind(node))
        )
        yield from (
            site.replace(node, code, fit * (0.1 + likeness(old, code))) for code, fit in others.items()
        )


@template(0.05, wide=True, cures=("TypeError", "AttributeError"))
def add_access(node: ast.Name | ast.Attribute, site: Site) -> Edits:
    """`a` to `a.b` or `a[i]`."""
    if site.is_value(node) and last_name(node) != "self":
        for name in sorted(site.source.attributes.get(last_name(node), ())):
            call = "()" if site.source.phrases[name, "(", ")"] else ""
            if call or not site.source.phrases[".", name, "("]:
                yield site.replace(node, f"{site.code(node)}.{name}{call}", 0.4)
        for name, fit in site.variables(node, "number").items():
            yield site.replace(node, f"{site.code(node)}[{name}]", fit * site.suits(node, "collection") / 10)


@template(0.02, wide=True, cures=("TypeError",))
def enclose(node: ast.Return | ast.Assign | ast.Yield, site: Site) -> Edits:
    """`a` to `[a]`, and `[]` to a list of one thing."""
    match node.value:
        case ast.List(elts=[]) as empty:
            yield from (
                site.replace(empty, f"[{item}]") for item in [*site.variables(node, None), "0", "1", "[]"]
            )
        case ast.List(elts=[only]) as single:
            yield site.replace(single, site.code(only))
        case ast.expr() as value:
            yield site.replace(value, f"[{site.code(value)}]", 0.2)


@template(0.05, wide=True, cures=("KeyError", "None"))
def fallback(node: ast.Subscript | ast.Name | ast.Attribute | ast.Call, site: Site) -> Edits:
    """`a[k]` to `a.get(k, 0)`, and `a` to `a or 0`."""
    if not site.is_value(node):
        return
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
        whole, key = site.code(node.value), site.code(node.slice)
        fit = 1 if "KeyError" in site.clues.signs else 0.05
        yield from (
            site.replace(node, f"{whole}.get({key}{rest})", fit) for rest in ("", ", 0", ", []", ', ""')
        )
    if "None" in site.clues.signs and last_name(node) != "self":
        yield from (
            site.replace(node, f"{site.code(node)} or {empty}", 0.15) for empty in ("0", '""', "[]", "{}")
        )

"""An expression that lacks a part, has one too many, or is the wrong one."""

import ast
from collections.abc import Iterable, Iterator
from heapq import nlargest

from evo.mutations.kinds import agreement, last_name
from evo.mutations.scope import scope_of
from evo.mutations.site import Site, grouped
from evo.mutations.template import MAX_EDITS, Edits, template
from evo.mutations.text import Edit
from evo.mutations.words import likeness

BUILTIN_TYPES = "str", "bytes", "int", "float", "bool", "list", "tuple", "set", "frozenset", "dict"
_JOINS = {"{a} + {b}": 1.0, "{b} + {a}": 0.6}
_SUMS = {"{a} + {b}": 1.0, "{a} - {b}": 0.8, "{a} * {b}": 0.5, "{b} + {a}": 0.3, "{a} / {b}": 0.2}
_SUMS |= {"{a} % {b}": 0.1, "max({a}, {b})": 0.3, "min({a}, {b})": 0.3}


@template(0.06, wide=True)
def drop_operand(node: ast.BinOp, site: Site) -> Edits:
    """`a + b` to `a` or to `b`."""
    yield from (site.replace(node, site.code(operand)) for operand in (node.left, node.right))


@template(0.04, wide=True)
def add_operand(node: ast.expr, site: Site) -> Edits:
    """`a` to `a + b`, `a * b` or `max(a, b)`, for a value `b` at hand."""
    kind, is_owner = site.kind(node), isinstance(site.parent(node), ast.Attribute)
    if not site.is_value(node) or kind == "flag" or site.is_condition(node) or is_owner:
        return
    forms = _SUMS if kind in ("number", None) else _JOINS
    old = site.code(node)
    place = (1 if isinstance(site.parent(node), ast.stmt) else 0.4) * (1 if kind else 0.3)
    values = site.variables(node, kind) | ({"2": 0.3} if kind == "number" else {})
    values |= {code: fit / 2 for code, fit in _expressions(node, site).items()}
    best = sorted((code for code in values if old not in (code, "0")), key=lambda code: -values[code])[:6]
    total = sum(values[code] for code in best) * sum(forms.values())
    for code in best:
        for form, fit in forms.items():
            yield site.replace(node, form.format(a=old, b=grouped(code)), place * fit * values[code] / total)


def _expressions(node: ast.expr, site: Site) -> dict[str, float]:
    """The function's other expressions that could be read at `node`, and how well their kinds agree."""
    kind, old = site.kind(node), site.source.code(node)
    kinds = {code: site.kind(other) for code, other in site.expressions(node).items() if old not in code}
    return {code: agreement(kind, own) for code, own in kinds.items() if kind == "flag" or own != "flag"}


@template(0.04, wide=True)
def replace_expression(node: ast.expr, site: Site) -> Edits:
    """An expression to a variable, or to another expression of the same function."""
    if site.is_computed(node):
        yield from _replacements(node, site, ())


@template(0.5, wide=True, cures=("None",))
def replace_constant(node: ast.Constant | ast.List, site: Site) -> Edits:
    """A literal that stands where a value was meant, as `None` in `f(None)`, to a value at hand."""
    if site.is_value(node) and not getattr(node, "elts", None):
        is_blank = site.source.code(node) in ("None", "[]") and not isinstance(site.parent(node), ast.Compare)
        edits = list(_replacements(node, site, _further(node, site) if is_blank else ()))
        total = sum(edit.fit for edit in edits) * (1 if is_blank else 20)
        yield from (edit._replace(fit=edit.fit / total) for edit in edits)


def _further(node: ast.expr, site: Site) -> Iterator[str]:
    """The function's short literals, and the expressions of its class that could be read at `node`."""
    yield from (code for code in map(repr, site.scope.constants) if len(code) < 20)
    at_hand = site.variables(node, None)
    for method in getattr(site.scope.owner, "body", ()):
        scope = scope_of(site.source, method, site.scope.owner)
        yield from (code for code, each in scope.expressions.items() if scope.needs[each] <= at_hand.keys())


def _replacements(node: ast.expr, site: Site, further: Iterable[str]) -> Edits:
    old, role = site.source.code(node), site.role(node)
    others = dict.fromkeys(further, 0.05) | {code: fit / 2 for code, fit in _expressions(node, site).items()}
    others |= {} if isinstance(node, ast.Name) else site.variables(node, site.kind(node))
    fits = {
        code: fit * (0.1 + likeness(old, code) ** 2 + 2 * likeness(role, code.rpartition(".")[2]) ** 3)
        for code, fit in others.items()
    }
    return (site.replace(node, code, fits[code]) for code in nlargest(MAX_EDITS, fits, key=fits.__getitem__))


@template(0.15, wide=True)
def add_item(node: ast.expr, site: Site) -> Edits:
    """`x in (a, b)` to `x in (a, b, c)`, and `isinstance(x, A)` to `isinstance(x, (A, B))`."""
    parent = site.parent(node)
    is_class = isinstance(parent, ast.Call) and last_name(parent) == "isinstance" and node in parent.args[1:]
    items = node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node] if is_class else []
    if not items or not site.is_value(node):
        return
    present, end = [site.source.code(item) for item in items], site.source.span(items[-1])[1]
    for code, fit in _peers(items[-1], site).items():
        if code not in present:
            fit *= 1 if is_class or isinstance(parent, ast.Compare) else 0.2
            if items == [node]:
                yield site.replace(node, f"{present[0]}, {code}", fit)
            else:
                yield Edit(end, end, f", {code}", fit)


def _peers(item: ast.expr, site: Site) -> dict[str, float]:
    """Other values of the sort that `item` is."""
    match item:
        case ast.Attribute(value=owner):
            names = sorted(site.source.attributes.get(last_name(owner), ()))
            return {f"{site.code(owner)}.{name}": 0.1 for name in names}
        case ast.Name() if site.is_global(item.id):
            classes = [name for name in site.source.globals if name[0].isupper()]
            return dict.fromkeys([*classes, *BUILTIN_TYPES], 0.05)
        case ast.Constant(value=str(text)):
            words = (word.upper() if text.isupper() else word for word in site.clues.quoted)
            return {repr(word): 0.1 for word in words}
    return {}


@template(0.05, wide=True)
def drop_item(node: ast.Tuple | ast.List | ast.Set, site: Site) -> Edits:
    """`x in (a, b, c)` to `x in (a, c)`."""
    if site.is_value(node) and len(node.elts) > 1:
        yield from (site.without(node.elts, item, 0.3) for item in node.elts)


@template(0.02, wide=True, cures=("TypeError",))
def enclose(node: ast.Return | ast.Assign | ast.Yield, site: Site) -> Edits:
    """`a` to `[a]`, and `[]` to a list of one thing."""
    match node.value:
        case ast.List(elts=[]) as empty:
            for item in [*site.variables(node, None), "0", "1", "[]"]:
                yield site.replace(empty, f"[{item}]")
        case ast.List(elts=[only]) as single:
            yield site.replace(single, site.code(only))
        case ast.expr() as value:
            yield site.replace(value, f"[{site.code(value)}]", 0.2)


@template(0.08, wide=True, cures=("KeyError", "None"))
def fallback(node: ast.Subscript | ast.Name | ast.Attribute | ast.Call, site: Site) -> Edits:
    """`a[k]` to `a.get(k, 0)`, and `a` to `a or 0`."""
    if not site.is_value(node):
        return
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
        whole, key = site.code(node.value), site.code(node.slice)
        fit = 1 if "KeyError" in site.clues.signs else 0.05
        for rest in ("", ", 0", ", []", ', ""'):
            yield site.replace(node, f"{whole}.get({key}{rest})", fit)
    if "None" in site.clues.signs and last_name(node) != "self":
        for empty in ("0", '""', "[]", "{}"):
            yield site.replace(node, f"{site.code(node)} or {empty}", 0.15)

"""A statement that is missing, needless, misplaced or of the wrong sort."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent, indent

from evo.edits.nodes import FunctionNode, is_docstring, names_in
from evo.mutations.site import Site
from evo.mutations.source import Exit, blocks
from evo.mutations.template import Edits, template
from evo.mutations.text import Edit

Compound = ast.For | ast.While | ast.If | ast.With


@template(0.25)
def keyword(node: ast.Break | ast.Continue | ast.If | ast.While | ast.Yield, site: Site) -> Edits:
    """`break` to `continue`, `if` to `while` or `elif`, `yield` to `yield from`, and back."""
    start = site.source.span(node)[0]
    old = re.findall(r"\w+", site.source.code(node)[:9])[0]
    follows_if = any(isinstance(above, ast.If) and below is node for above, below in pairwise(site.block))
    others: dict[str, dict[str, float]] = {
        "break": {"continue": 1, "return": 0.1},
        "continue": {"break": 1},
        "if": {"while": 0.05, "elif": 0.1 * follows_if},
        "elif": {"if": 0.1},
        "while": {"if": 0.1},
        "yield": {"yield from": 0.2},
    }
    yield from (Edit(start, start + len(old), new, fit) for new, fit in others[old].items() if fit)


@template(0.15, cures=("None",))
def lost_result(node: ast.Expr, site: Site) -> Edits:
    """`f(a)` to `return f(a)`, and `a.strip()` to `a = a.strip()`."""
    code = site.source.unindented(node)
    if node is site.block[-1]:
        yield site.replace(node, f"return {code}", 0.5)
    match node.value:
        case (
            ast.Call(func=ast.Attribute(value=subject))
            | ast.Call(args=[subject, *_])
            | ast.BinOp(left=subject)
        ):
            pure = site.kind(node.value) is not None
            yield site.replace(node, f"{site.code(subject)} = {code}", 3 if pure else 0.02)


@template(0.08, wide=True)
def delete(node: ast.stmt, site: Site) -> Edits:
    """Remove a statement."""
    if site.function and not isinstance(node, FunctionNode | ast.Pass):
        fit = 0.3 if blocks(node) or isinstance(node, ast.Return) else 1
        yield Edit(*site.rows(node), "", fit) if len(site.block) > 1 else site.replace(node, "pass", fit)


@template(0.05, wide=True, cures=("UnboundLocalError",))
def reorder(node: ast.stmt, site: Site) -> Edits:
    """Move a statement below the next one, or the next few."""
    text, (start, middle) = site.source.text, site.rows(node)
    later = site.block[site.block.index(node) + 1 :][:3]
    for distance, other in enumerate(later, 1):
        first, end = site.rows(other)
        if not isinstance(other, Exit):
            yield Edit(start, end, text[middle:end] + text[start:middle], 0.7 / distance**2)
            yield Edit(start, end, text[first:end] + text[start:first], 0.7 / distance**2)


@template(0.1, wide=True)
def reindent(node: ast.stmt, site: Site) -> Edits:
    """Move a block's last statement out of it, or the statement after a block into it."""
    start, end = site.rows(node)
    code, parent = dedent(site.source.text[start:end]), site.parent(node)
    if isinstance(parent, Compound) and node is site.block[-1] and len(site.block) > 1:
        fit = 1 if isinstance(node, ast.Return) and not isinstance(parent, ast.If) else 0.5
        yield Edit(start, end, indent(code, site.source.indent(parent)), fit)
    for above in site.block[: site.block.index(node)][-1:]:
        if isinstance(above, Compound):
            yield Edit(start, end, indent(code, site.source.indent(blocks(above)[-1][-1])), 0.4)


def _updates(node: ast.stmt, site: Site) -> Iterator[tuple[str, float]]:
    """The everyday ways to bring a variable up to date."""
    at_hand = site.bound_after(node)
    variables = [name for name in at_hand if name not in ("self", "cls", "_")][-8:]
    read = names_in(site.nodes)
    for name, kind in site.scope.kinds.known.items():
        if name in variables or re.fullmatch(r"self\.\w+", name):
            made = re.search(rf"\b{re.escape(name)}\b.*= (set\()?", site.source.code(site.scope.root))
            if kind == "number":
                yield from ((f"{name} += 1", 1), (f"{name} -= 1", 0.4), (f"{name} = 0", 0.3))
            elif kind == "collection":
                method = "add" if made and made[1] else "append"
                yield from (
                    (f"{name}.{method}({v})", 1 if v in read else 0.4) for v in variables if v != name
                )
                yield from ((f"{name}.{method}()", 0.1) for method in ("sort", "reverse", "pop", "clear"))
    for name in variables:
        others = site.variables(node, site.scope.kinds.known.get(name))
        yield from ((f"{name} = {other}", fit * 0.3) for other, fit in others.items() if other != name)


@template(0.08, wide=True)
def insert_update(node: ast.stmt, site: Site) -> Edits:
    """Add `n += 1`, `seen.add(a)`, `a = b` or the like."""
    for code, fit in _updates(node, site) if site.function else ():
        fit *= 1 if site.in_loop else 0.2
        yield site.before(code, fit)
        if node is site.block[-1] and not isinstance(node, Exit):
            yield site.after(code, fit)


@template(0.06, wide=True, cures=("None",))
def insert_exit(node: ast.stmt, site: Site) -> Edits:
    """End a block with `break`, `continue` or a `return`."""
    if site.function and node is site.block[-1] and not isinstance(node, Exit) and not is_docstring(node):
        is_inner = site.block is not site.function.body
        if is_inner:
            yield from (site.after(word, 0.3) for word in ("break", "continue", "return"))
        names = site.bound_after(node)
        fit = 0.05 if is_inner else 0.5
        yield from (site.after(f"return {code}", fit) for code in [*reversed(names), "True", "False"])

"""A case that the code does not handle."""

import ast
import json
from collections.abc import Iterator
from textwrap import indent

from evo.edits.nodes import is_docstring, names_in
from evo.mutations.kinds import last_name
from evo.mutations.site import Site
from evo.mutations.template import Edits, template
from evo.mutations.templates.conditions import clauses

Division = ast.Div | ast.FloorDiv | ast.Mod


def _hazards(node: ast.stmt, site: Site) -> Iterator[tuple[str, float]]:
    """The cases in which a statement would go wrong, or its function has been given something unusable."""
    signs = site.clues.signs
    for part in site.nodes:
        match part:
            case ast.BinOp(_, operator, divisor) | ast.AugAssign(_, operator, divisor):
                if isinstance(operator, Division) and not isinstance(divisor, ast.Constant):
                    yield f"{site.code(divisor)} == 0", 20 if "ZeroDivisionError" in signs else 1
            case ast.Subscript(whole, key) if not isinstance(key, ast.Slice):
                yield f"not {site.code(whole)}", 3 if "IndexError" in signs else 0.2
                yield f"{site.code(key)} not in {site.code(whole)}", 8 if "KeyError" in signs else 0.2
                yield f"{site.code(key)} >= len({site.code(whole)})", 3 if "IndexError" in signs else 0.1
            case ast.Attribute(value=owner) if last_name(owner) != "self":
                yield f"{site.code(owner)} is None", 3 if "None" in signs else 0.1
    opens = site.function and node is next(s for s in site.function.body if s is node or not is_docstring(s))
    read = names_in(site.nodes)
    for name, numeric in site.variables(node, "number").items():
        if name not in ("self", "cls") and (opens or name in read):
            fit = 1 if opens else 0.3
            yield from ((f"not {name}", fit), (f"{name} is None", fit * (3 if "None" in signs else 0.4)))
            yield from ((f"{name} {test}", fit * numeric) for test in ("< 0", "<= 0", "== 0", "< 1"))
            if handled := _handled(name, site):
                yield f"{name} not in {handled}", fit * 4


def _handled(name: str, site: Site) -> str:
    """The constants that the function compares a variable with, as a tuple."""
    values: list[ast.expr] = []
    for node in site.scope.nodes:
        match node:
            case ast.Compare(ast.Name(id=subject), [ast.Eq() | ast.In()], [other]) if subject == name:
                values += getattr(other, "elts", [other])
            case ast.Match(subject=ast.Name(id=subject)) if subject == name:
                values += [
                    n.value for c in node.cases for n in ast.walk(c.pattern) if isinstance(n, ast.MatchValue)
                ]
            case ast.Call(ast.Attribute(table, "get"), [ast.Name(id=key), *_]) if key == name:
                return site.code(table)
    constants = [value for value in values if isinstance(value, ast.Constant | ast.Attribute)]
    codes = dict.fromkeys(site.source.code(value) for value in sorted(constants, key=site.source.span))
    return f"({', '.join(codes)})" if len(codes) > 1 else ""


def _raises(site: Site) -> Iterator[tuple[str, float]]:
    """The `raise` statements that the failing tests wait for, that of the test in focus first."""
    for rank, (name, text) in enumerate(site.clues.expected):
        if site.is_global(name):
            argument = f"({json.dumps(text, ensure_ascii=False)})" if text else ""
            yield f"raise {name}{argument}", 0.2**rank


@template(1.5, wide=True, cures=("not raised",))
def raise_guard(node: ast.stmt, site: Site) -> Edits:
    """Raise what a test waits for when a value is zero, empty, or not one that the function handles."""
    for action, urge in _raises(site) if site.function else ():
        for case, fit in _hazards(node, site):
            yield site.before(f"if {case}:\n\t{action}", urge * fit / 10)


@template(1.0, wide=True, cures=("not raised",))
def raise_instead(node: ast.stmt, site: Site) -> Edits:
    """Raise what a test waits for, in the place of another exception, a default result, or none."""
    for action, fit in _raises(site) if site.function else ():
        match node:
            case ast.Raise(exc=ast.Call(func=error)):
                yield site.replace(error, action.split()[1].partition("(")[0], fit)
                yield site.replace(node, action, fit / 2)
            case ast.Raise() | ast.Pass() | ast.Return(value=None | ast.Constant()):
                yield site.replace(node, action, fit)
            case ast.If() | ast.For() | ast.Match() if site.function and node is site.function.body[-1]:
                yield site.after(action, fit / 2)


@template(
    0.15,
    wide=True,
    cures=("ZeroDivisionError", "IndexError", "KeyError", "None", "ValueError", "RecursionError"),
)
def exit_guard(node: ast.stmt, site: Site) -> Edits:
    """Return early, or go on with the loop, when a value is zero, empty or `None`."""
    if site.function is None:
        return
    returned = [n.value for n in site.scope.nodes if isinstance(n, ast.Return) and n.value]
    kinds = {site.kind(value) for value in returned}
    usual = {"0": "number", "[]": "collection", '""': "text", "False": "flag", "True": "flag"}
    exits = {f"return {code}": 1 if kind in kinds else 0.15 for code, kind in usual.items() if returned}
    exits["return None" if returned else "return"] = 1
    for value in returned:
        if isinstance(value, ast.Constant) or site.source.code(value) in site.variables(node, None):
            exits[f"return {site.code(value)}"] = 0.8
    if site.in_loop:
        exits |= {"continue": 1.5, "break": 0.7}
    for case, fit in _hazards(node, site):
        yield from (site.before(f"if {case}:\n\t{action}", fit * urge / 10) for action, urge in exits.items())
        if case.endswith(" is None") and (name := case.removesuffix(" is None")).isidentifier():
            for empty in ("[]", "{}", '""', "0"):
                yield site.before(f"if {case}:\n\t{name} = {empty}", fit / 30)
        if case.startswith("not ") and case[4:].isidentifier():
            yield site.before(f"if {case}:\n\treturn {case[4:]}", fit / 30)


@template(0.04, wide=True, cures=("None", "KeyError", "IndexError"))
def skip_guard(node: ast.Expr | ast.Assign | ast.AugAssign | ast.Delete | ast.For, site: Site) -> Edits:
    """Run a statement only if some test holds."""
    body = indent(site.source.unindented(node), site.step)
    for test, opposite, fit in clauses(node, site) if site.function else ():
        yield site.replace(node, f"if {test}:\n{body}", fit)
        yield site.replace(node, f"if {opposite}:\n{body}", fit / 3)


@template(0.8, wide=True)
def catch(node: ast.ExceptHandler, site: Site) -> Edits:
    """Let a handler catch the exception that got past it, as well or instead."""
    for error in filter(site.is_global, site.clues.errors):
        if node.type and error != "AssertionError":
            caught = [site.source.code(each) for each in getattr(node.type, "elts", [node.type])]
            if error not in caught:
                yield site.replace(node.type, ", ".join([*caught, error]))
                yield site.replace(node.type, error, 0.3)

"""A call with the wrong arguments, and a call too many or too few."""

import ast
from itertools import chain, combinations, repeat

from evo.mutations.kinds import Kind, last_name
from evo.mutations.site import Site
from evo.mutations.template import Edits, template
from evo.mutations.text import Edit
from evo.mutations.words import likeness

OPTIONS = {
    "sorted": ["reverse=True", "key=len"],
    "sort": ["reverse=True", "key=len"],
    "min": ["default=0", "default=None", "key=len"],
    "max": ["default=0", "default=None", "key=len"],
    "enumerate": ["1"],
    "round": ["2", "1"],
    "split": ["1"],
    "rsplit": ["1"],
    "replace": ["1"],
    "pop": ["0", "None"],
    "get": ["0", '""', "[]"],
    "next": ["None"],
    "getattr": ["None"],
    "range": ["-1"],
}
WRAPPERS: dict[Kind, str] = {
    "number": "abs({}); int({}); max(0, {}); float({}); round({}); round({}, 2); str({}); max(1, {})",
    "text": "{}.strip(); {}.lower(); {}.upper(); str({}); len({}); int({}); float({}); {}.rstrip(); "
    "{}.encode(); {}.decode()",
    "collection": "list({}); len({}); sorted({}); {}.copy(); set({}); tuple({}); {}.items(); reversed({}); "
    "{}.values(); iter({}); sum({}); enumerate({}); {}[1:]; {}[:-1]; {}[0]; {}[-1]",
    "flag": "bool({})",
}
"""The everyday conversions of each kind of value, the commonest first."""


def _arguments(node: ast.Call) -> list[ast.expr | ast.keyword]:
    return sorted([*node.args, *node.keywords], key=lambda argument: (argument.lineno, argument.col_offset))


@template(0.2, cures=("TypeError", "sign"))
def swap_arguments(node: ast.Call, site: Site) -> Edits:
    """`f(a, b)` to `f(b, a)`."""
    values = [a.value if isinstance(a, ast.keyword) else a for a in _arguments(node)[:8]]
    positional = dict(zip(node.args, site.parameters(node), strict=False))
    names = positional | {keyword.value: keyword.arg for keyword in node.keywords}
    usual = 0.02 if last_name(node) in ("isinstance", "getattr", "hasattr", "min", "max") else 1
    for first, second in combinations(values, 2):
        crossed = last_name(first) == names.get(second) or last_name(second) == names.get(first)
        matched = last_name(first) == names.get(first) or last_name(second) == names.get(second)
        by_kind = usual * site.suits(first, site.kind(second))
        yield site.swap(first, second, 5 if crossed else 0.05 if matched else by_kind)


@template(0.12, cures=("TypeError", "arity"))
def drop_argument(node: ast.Call, site: Site) -> Edits:
    """`f(a, b)` to `f(a)`."""
    arguments = _arguments(node)
    for argument in arguments:
        optional = isinstance(argument, ast.keyword) or argument in arguments[1:][-1:]
        yield site.without(arguments, argument, 0.5 if optional else 0.08)


def with_argument(node: ast.Call, argument: str, fit: float, site: Site) -> Edit:
    """Give a call one more argument."""
    given = _arguments(node) if "=" in argument else node.args
    if node.keywords and not given:
        start = site.source.span(node.keywords[0])[0]
        return Edit(start, start, f"{argument}, ", fit)
    end = site.source.span(given[-1])[1] if given else site.source.span(node)[1] - 1
    return Edit(end, end, f", {argument}" if given else argument, fit)


@template(0.3, cures=("TypeError", "arity"))
def add_argument(node: ast.Call, site: Site) -> Edits:
    """Pass on a variable that the function has a parameter for, or a common option such as `reverse=True`."""
    yield from (with_argument(node, option, 0.4, site) for option in OPTIONS.get(last_name(node), ()))
    variables, given = site.variables(node, None), {keyword.arg for keyword in node.keywords}
    for name in site.parameters(node)[len(node.args) :]:
        if name not in given and (name in variables or name in site.scope.members):
            value = name if name in variables else f"self.{name}"
            yield with_argument(node, f"{name}={value}", 1, site)


@template(0.08, wide=True, cures=("TypeError", "arity"))
def any_argument(node: ast.Call, site: Site) -> Edits:
    """Pass any value at hand as one more argument, in any place, or turn an option on or off."""
    given = {site.source.code(argument) for argument in node.args} | {each.arg for each in node.keywords}
    parameters, variables = site.parameters(node), site.variables(node, None)
    values = variables | {code: 0.1 for code, each in site.expressions(node).items() if each is not node}
    blamed = 10 if last_name(node) in site.clues.words else 1
    for later, role in zip([*node.args, None], chain(parameters, repeat("")), strict=False):
        for code in (code for code in values if code not in given):
            fit = blamed * values[code] * (0.15 + likeness(role, code) ** 2)
            if later is None:
                yield with_argument(node, code, fit, site)
            else:
                start = site.source.span(later)[0]
                yield Edit(start, start, f"{code}, ", fit / 3)
    options = {f"{name}={name}": fit / 9 for name, fit in variables.items() if name not in given}
    for name in (name for name in parameters[len(node.args) :] if name not in given):
        options |= {f"{name}={value}": 0.2 for value in ("True", "False")}
        options |= {f"{name}={code}": likeness(name, code) ** 2 / 2 for code in values}
    yield from (with_argument(node, option, fit, site) for option, fit in options.items() if fit)


@template(0.15, wide=True, cures=("TypeError",))
def unwrap(node: ast.Call | ast.Attribute | ast.Subscript, site: Site) -> Edits:
    """`f(a)`, `a.f()`, `a.b` or `a[i]` to `a`."""
    if not site.is_value(node):
        return
    if not isinstance(node, ast.Call):
        yield site.replace(node, site.code(node.value), 0.02 if last_name(node.value) == "self" else 0.2)
        return
    yield from (site.replace(node, site.code(argument), 0.6 / len(node.args) ** 2) for argument in node.args)
    if isinstance(node.func, ast.Attribute):
        yield site.replace(node, site.code(node.func.value), 0.2 if node.args else 0.8)


@template(0.05, wide=True, cures=("TypeError", "spelling", "rounding", "sign", "RuntimeError"))
def wrap(node: ast.expr, site: Site) -> Edits:
    """`a` to `abs(a)`, `list(a)`, `a.strip()` or the like."""
    if site.is_computed(node):
        code, whole = site.code(node), 1 if isinstance(site.parent(node), ast.stmt) else 0.4
        for kind, forms in WRAPPERS.items():
            fit = whole * site.suits(node, kind)
            for rank, form in enumerate(forms.split("; ")):
                yield site.replace(node, form.format(code), fit / (4 + rank))


@template(0.1, cures=("TypeError",))
def missing_call(node: ast.Attribute, site: Site) -> Edits:
    """`a.f` to `a.f()`."""
    is_method = any(callable(getattr(kind, node.attr, None)) for kind in (str, dict))
    callable_here = is_method or site.source.phrases[".", node.attr, "("]
    if callable_here and isinstance(node.ctx, ast.Load) and not site.scope.is_called(node):
        yield site.replace(node, f"{site.code(node)}()")

"""A call with the wrong arguments, and a call too many or too few."""

import ast
from itertools import combinations

from evo.mutations.kinds import Kind, last_name
from evo.mutations.site import Edits, Site, template
from evo.mutations.source import Function
from evo.mutations.text import Edit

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
WRAPPERS: dict[Kind, list[str]] = {
    "number": [
        "abs({})",
        "int({})",
        "max(0, {})",
        "float({})",
        "round({})",
        "round({}, 2)",
        "str({})",
        "max(1, {})",
    ],
    "text": [
        "{}.strip()",
        "{}.lower()",
        "len({})",
        "int({})",
        "{}.upper()",
        "float({})",
        "{}.rstrip()",
        "str({})",
    ],
    "collection": [
        "list({})",
        "len({})",
        "sorted({})",
        "reversed({})",
        "set({})",
        "{}.copy()",
        "tuple({})",
        "{}.items()",
        "{}.values()",
        "sum({})",
        "enumerate({})",
        "{}[1:]",
        "{}[:-1]",
        "{}[0]",
        "{}[-1]",
    ],
    "flag": ["bool({})"],
}


def _arguments(node: ast.Call) -> list[ast.expr | ast.keyword]:
    return sorted([*node.args, *node.keywords], key=lambda argument: (argument.lineno, argument.col_offset))


def _parameters(node: ast.Call, site: Site) -> list[str]:
    """The names that the called function takes, if the file defines it."""
    if (callee := site.source.functions.get(last_name(node.func))) is None:
        return []
    return [a.arg for a in callee.args.args + callee.args.kwonlyargs if a.arg not in ("self", "cls")]


@template(0.2, cures=("TypeError", "sign"))
def swap_arguments(node: ast.Call, site: Site) -> Edits:
    """`f(a, b)` to `f(b, a)`."""
    values = [a.value if isinstance(a, ast.keyword) else a for a in _arguments(node)[:8]]
    positional = dict(zip(node.args, _parameters(node, site), strict=False))
    names = positional | {keyword.value: keyword.arg for keyword in node.keywords}
    usual = 0.02 if last_name(node) in ("isinstance", "getattr", "hasattr", "min", "max") else 1
    for first, second in combinations(values, 2):
        crossed = last_name(first) == names.get(second) or last_name(second) == names.get(first)
        matched = last_name(first) == names.get(first) or last_name(second) == names.get(second)
        by_kind = usual * site.suits(first, site.kind(second))
        yield site.swap(first, second, 5 if crossed else 0.05 if matched else by_kind)


@template(0.06, cures=("TypeError",))
def drop_argument(node: ast.Call, site: Site) -> Edits:
    """`f(a, b)` to `f(a)`."""
    spans = [site.source.span(argument) for argument in _arguments(node)]
    for i, argument in enumerate(_arguments(node)):
        start = spans[i - 1][1] if i else spans[i][0]
        end = spans[1][0] if i == 0 and len(spans) > 1 else spans[i][1]
        optional = isinstance(argument, ast.keyword) or (i > 0 and i == len(spans) - 1)
        yield Edit(start, end, "", 0.5 if optional else 0.08)


def with_argument(node: ast.Call, argument: str, fit: float, site: Site) -> Edit:
    """Give a call one more argument."""
    given = _arguments(node) if "=" in argument else node.args
    end = site.source.span(given[-1])[1] if given else site.source.span(node)[1] - 1
    return Edit(end, end, f", {argument}" if given else argument, fit)


@template(0.12, cures=("TypeError",))
def add_argument(node: ast.Call, site: Site) -> Edits:
    """Pass on a variable that the function has a parameter for, or a common option such as `reverse=True`."""
    yield from (with_argument(node, option, 0.4, site) for option in OPTIONS.get(last_name(node), ()))
    variables, given = site.variables(node, None), {keyword.arg for keyword in node.keywords}
    for name in _parameters(node, site)[len(node.args) :]:
        if name not in given and (name in variables or name in site.scope.members):
            yield with_argument(
                node, f"{name}={name}" if name in variables else f"{name}=self.{name}", 1, site
            )


@template(0.03, wide=True, cures=("TypeError",))
def any_argument(node: ast.Call, site: Site) -> Edits:
    """Pass any variable as one more argument, or turn an option on or off."""
    given = {last_name(argument) for argument in node.args} | {keyword.arg for keyword in node.keywords}
    for name, fit in site.variables(node, None).items():
        if name not in given:
            yield with_argument(node, f"{name}={name}", fit / 3 if node.keywords else fit / 9, site)
            yield with_argument(node, name, fit / 9 if node.keywords else fit / 3, site)
    for name in _parameters(node, site)[len(node.args) :]:
        yield from (
            with_argument(node, f"{name}={flag}", 0.2, site) for flag in (True, False) if name not in given
        )


@template(0.08, wide=True, cures=("TypeError",))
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


@template(0.08, wide=True, cures=("TypeError", "spelling", "rounding", "sign", "RuntimeError"))
def wrap(node: ast.expr, site: Site) -> Edits:
    """`a` to `abs(a)`, `list(a)`, `a.strip()` or the like."""
    if site.is_value(node) and not isinstance(node, ast.Constant) and last_name(node) != "self":
        whole = 1 if isinstance(site.parent(node), ast.stmt) else 0.4
        for kind, forms in WRAPPERS.items():
            for rank, form in enumerate(forms):
                yield site.replace(
                    node, form.format(site.code(node)), whole * site.suits(node, kind) / (4 + rank)
                )


@template(0.03, wide=True)
def wrap_in_own(node: ast.expr, site: Site) -> Edits:
    """`a` to `f(a)`, where the module or the class defines or imports `f`."""
    if site.is_value(node) and not isinstance(node, ast.Constant) and last_name(node) != "self":
        for name, function in site.source.functions.items():
            required = [
                a for a in function.args.args[: -len(function.args.defaults) or None] if a.arg != "self"
            ]
            if len(required) == 1 and (name in site.scope.members or name in site.source.globals):
                callee = name if name in site.source.globals else f"self.{name}"
                yield site.replace(
                    node, f"{callee}({site.code(node)})", 0.5 if required[0].arg == last_name(node) else 0.1
                )
        for name, statement in site.source.globals.items():
            if not isinstance(statement, Function) and site.source.phrases[name, "(", last_name(node)]:
                yield site.replace(node, f"{name}({site.code(node)})", 0.3)


@template(0.1, cures=("TypeError",))
def missing_call(node: ast.Attribute, site: Site) -> Edits:
    """`a.f` to `a.f()`."""
    is_method = any(callable(getattr(kind, node.attr, None)) for kind in (str, dict))
    callable_here = is_method or site.source.phrases[".", node.attr, "("]
    if callable_here and isinstance(node.ctx, ast.Load) and not site.scope.is_called(node):
        yield site.replace(node, f"{site.code(node)}()")

"""A wrong variable, attribute or function."""

import ast
import builtins
import sys

from evo.edits.nodes import FunctionNode, is_docstring
from evo.mutations.kinds import last_name
from evo.mutations.site import Site
from evo.mutations.source import first_line
from evo.mutations.template import Edits, template
from evo.mutations.text import Edit
from evo.mutations.words import likeness, siblings

_BUILTINS = [name for name in dir(builtins) if name[0] != "_"]
_METHODS = {name for kind in (str, list, dict, set) for name in dir(kind) if name[0] != "_"}


def _renamed(node: ast.Name | ast.Attribute, name: str, fit: float, site: Site) -> Edit:
    end = site.source.span(node)[1]
    return Edit(end - len(last_name(node)), end, name, fit)


def _shared(node: ast.Name | ast.Attribute, fits: dict[str, float], doubt: float, site: Site) -> Edits:
    """The other names, which share `doubt` by their `fits`."""
    names = sorted(fits.keys() - {last_name(node)})
    total = max(0.5, sum(fits[name] for name in names))
    return (_renamed(node, name, doubt * fits[name] / total, site) for name in names)


@template(0.3, cures=("NameError", "UnboundLocalError"))
def variable(node: ast.Name, site: Site) -> Edits:
    """A name to a variable in scope; above all to one that is spelt like it, or like what takes its value."""
    names, role = site.variables(node, site.kind(node)), site.role(node)
    fits = {n: fit * (0.25 + likeness(node.id, n) + likeness(role, n) ** 2) for n, fit in names.items()}
    if isinstance(use := site.parent(node), ast.Attribute):
        fits |= {name: fit / 4 for name, fit in fits.items() if not site.source.phrases[name, ".", use.attr]}
    # A new variable's name, a global one and `self` are seldom what is wrong.
    settled = node.id in ("self", "cls") or (isinstance(node.ctx, ast.Store) and node.id not in names)
    settled |= node.id not in site.scope.locals and site.is_global(node.id)
    return _shared(node, fits, 0.05 if settled else 1, site)


@template(0.2)
def field(node: ast.Name | ast.Attribute, site: Site) -> Edits:
    """A variable to a field that the function uses, and back; above all one that it is compared with."""
    if not site.is_value(node) or isinstance(site.parent(node), ast.Attribute):
        return
    if isinstance(node, ast.Attribute):
        others = site.variables(node, site.kind(node))
    else:
        fields = (pair for pair in site.expressions(node).items() if isinstance(pair[1], ast.Attribute))
        others = {code: site.suits(each, site.kind(node)) for code, each in fields}
    old = site.source.code(node)
    comparisons = (each for each in site.scope.nodes if isinstance(each, ast.Compare))
    compared = [{site.source.code(side) for side in (each.left, *each.comparators)} for each in comparisons]
    for code, fit in others.items():
        alike = 1 if any({old, code} <= sides for sides in compared) else 0.05 + likeness(old, code) / 2
        yield site.replace(node, code, fit * alike)


@template(0.15, cures=("NameError",))
def global_name(node: ast.Name, site: Site) -> Edits:
    """A function, class or constant of the module to one with a similar name."""
    if node.id not in site.scope.locals:
        defined = site.source.globals
        for name in [*defined, *(() if site.is_global(node.id) else _BUILTINS)]:
            if name != node.id and (fit := likeness(node.id, name)) > 0.35:
                same_sort = type(defined.get(name)) is type(defined.get(node.id))
                yield site.replace(node, name, fit**2 * (1 if same_sort else 0.3))


@template(0.02, wide=True)
def any_global(node: ast.Name, site: Site) -> Edits:
    """A name to any that the module defines in the same way, and a variable to any of its constants."""
    defined = site.source.globals
    like = FunctionNode if site.scope.is_called(node) else ast.Assign
    for name, statement in defined.items():
        if type(statement) is type(defined.get(node.id)) or isinstance(statement, like):
            yield site.replace(node, name, 0.1 + site.scope.reads[name] / 10)


@template(0.5, cures=("AttributeError",))
def sibling(node: ast.Name | ast.Attribute, site: Site) -> Edits:
    """`min` to `max`, `any` to `all`, `.append` to `.extend`."""
    if isinstance(node, ast.Attribute):
        fit = 0.6 if site.scope.is_called(node) and site.source.code(node.value) != "self" else 0.05
        yield from (_renamed(node, name, fit, site) for name in siblings(node.attr))
    elif node.id not in site.scope.locals:
        fit = 0.05 if node.id in ("len", "isinstance") or node.id.endswith("Error") else 0.7
        yield from (_renamed(node, name, fit, site) for name in siblings(node.id) if site.is_global(name))


@template(0.15, cures=("AttributeError",))
def attribute(node: ast.Attribute, site: Site) -> Edits:
    """An attribute or method to another of the same object's; above all to one that is spelt like it."""
    source, scope = site.source, site.scope
    owner = source.code(node.value).rpartition(".")[2]
    names = scope.members if owner in ("self", "cls") and scope.owner else source.attributes.get(owner, set())
    if node.attr in site.clues.missing:
        others = _METHODS.union(source.functions, *source.attributes.values())
        names = names | {name for name in others if likeness(name, node.attr) > 0.5}
    nearby = {other.attr for other in scope.nodes if isinstance(other, ast.Attribute)}

    def fit(name: str) -> float:
        used_alike = bool(source.phrases[".", name, "("]) == scope.is_called(node)
        return (
            (0.05 + likeness(node.attr, name) ** 2)
            * (2 if name in nearby else 1)
            * (1 if used_alike else 0.1)
        )

    return _shared(node, {name: fit(name) for name in names}, 1, site)


@template(0.1, cures=("TypeError",))
def keyword_name(node: ast.keyword, site: Site) -> Edits:
    """`f(a=1)` to `f(b=1)`, for a parameter `b` of `f`."""
    if node.arg and isinstance(call := site.parent(node), ast.Call):
        start, known = site.source.span(node)[0], site.parameters(call)
        for name in filter(None, [*known, last_name(node.value), *siblings(node.arg)]):
            fit = (0.05 + likeness(node.arg, name)) * (0.2 if node.arg in known else 1)
            yield Edit(start, start + len(node.arg), name, fit)


@template(0.2, cures=("NameError",))
def qualify(node: ast.Name | ast.Attribute, site: Site) -> Edits:
    """`size` to `self.size`, and back."""
    name = last_name(node).lstrip("_")
    if isinstance(node, ast.Name):
        fit = 0.1 if node.id in site.scope.locals or site.is_global(node.id) else 5
        yield from (
            site.replace(node, f"self.{m}", fit) for m in (name, f"_{name}") if m in site.scope.members
        )
    elif last_name(node.value) == "self" and name in site.variables(node, None):
        yield site.replace(node, name, 0.1)


@template(2.0)
def missing_import(node: ast.Name, site: Site) -> Edits:
    """Import a module of the standard library whose name was not found."""
    if node.id in site.clues.missing and node.id in sys.stdlib_module_names:
        body = site.source.tree.body
        first = next(s for s in body if not is_docstring(s) and getattr(s, "module", "") != "__future__")
        start = site.source.starts[first_line(first) - 1]
        start += site.source.text.startswith("\ufeff", start)
        yield Edit(start, start, f"import {node.id}\n")

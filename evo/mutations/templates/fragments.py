"""Code borrowed from the files that the failing test ran: much of what a fix needs is already written."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from evo.mutations.kinds import last_name
from evo.mutations.site import Edits, Site, template
from evo.mutations.source import Exit, Function, Source, blocks, is_docstring, last_line, parsed, statements
from evo.mutations.templates.calls import with_argument
from evo.mutations.words import likeness

MAX_LINES = 3
MAX_CHARACTERS = 120


class Fragment(NamedTuple):
    """A piece of code, and the names that it needs."""

    code: str
    names: frozenset[str]
    previous: str = ""
    following: str = ""
    """For a statement, the first lines of those before and after it."""


def _names(node: ast.AST) -> frozenset[str]:
    return frozenset(part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def _heads(source: Source, block: list[ast.stmt]) -> list[str]:
    """The first line of each statement, between two empty ones."""
    return ["", *("" if is_docstring(s) else source.lines[s.lineno - 1].strip() for s in block), ""]


@lru_cache(maxsize=16)
def _statements(source: Source) -> list[Fragment]:
    found = []
    for holder in statements(source.tree):
        for block in () if isinstance(holder, ast.ClassDef) else blocks(holder):
            heads = _heads(source, block)
            for previous, statement, following in zip(heads, block, heads[2:], strict=False):
                short = last_line(statement) - statement.lineno < MAX_LINES
                if short and not is_docstring(statement) and not isinstance(statement, Function | ast.Pass):
                    found.append(
                        Fragment(source.unindented(statement), _names(statement), previous, following)
                    )
    return found


@lru_cache(maxsize=16)
def _contexts(source: Source) -> dict[str, list[Fragment]]:
    """The expressions around each expression, and under `f(` the keyword arguments that `f` is given."""
    found = defaultdict(list)
    for node in ast.walk(source.tree):
        if isinstance(node, ast.BoolOp | ast.BinOp | ast.Call | ast.Compare | ast.IfExp | ast.Subscript):
            callee = getattr(node, "func", None)
            for keyword in getattr(node, "keywords", ()):
                found[f"{last_name(node)}("].append(Fragment(source.code(keyword), _names(keyword)))
            if node.lineno == node.end_lineno and len(code := source.code(node)) < MAX_CHARACTERS:
                whole = Fragment(code, _names(node))
                for part in [*ast.iter_child_nodes(node), getattr(callee, "value", None)]:
                    if isinstance(part, ast.expr) and not isinstance(part, ast.Constant):
                        found[source.code(part)].append(whole)
    return dict(found)


def _usable(fragments: list[Fragment], site: Site) -> Iterator[Fragment]:
    variables = set(site.scope.variables(site.source.span(site.statement)[1]))
    return (each for each in fragments if all(site.is_global(name) for name in each.names - variables))


def _sources(site: Site) -> list[tuple[Source, float]]:
    return [(site.source, 1.0), *((parsed(text), 0.2) for text in site.neighbours)]


@template(0.08, wide=True)
def complete(node: ast.expr, site: Site) -> Edits:
    """`a` to `f(a)`, `a and b` or `f(a, b=1)`, where the repository says so elsewhere."""
    for source, trust in _sources(site):
        if site.is_value(node) and last_name(node) != "self":
            rare = 0.05 if isinstance(node, ast.Name) else 0.6
            for whole in _usable(_contexts(source).get(site.source.code(node), []), site):
                if whole.code not in site.source.lines[node.lineno - 1]:
                    yield site.replace(node, whole.code, trust * rare)
        if isinstance(node, ast.Call):
            for option in _usable(_contexts(source).get(f"{last_name(node)}(", []), site):
                if option.code.partition("=")[0] not in [keyword.arg for keyword in node.keywords]:
                    yield with_argument(node, option.code, trust / 2, site)


def _borrowed(site: Site) -> Iterator[tuple[Fragment, float]]:
    """The short statements that could run here; those that use more of the variables at hand fit better."""
    for source, trust in _sources(site) if site.function else ():
        for fragment in _usable(_statements(source), site):
            yield fragment, trust * (0.3 + len(fragment.names & site.scope.locals))


@template(0.04, wide=True)
def insert_fragment(node: ast.stmt, site: Site) -> Edits:
    """Add a statement from elsewhere, above all one that has the same neighbours there."""
    place = site.block.index(node)
    previous, here, following = _heads(site.source, site.block)[place : place + 3]
    for fragment, fit in _borrowed(site):
        fit /= 100
        if fragment.code.partition("\n")[0] in (previous, here):
            continue
        if not fragment.code.startswith(("return", "raise", "break", "continue")):
            yield site.before(fragment.code, fit * _echo(fragment, previous, here))
        if not following and not isinstance(node, Exit):
            yield site.after(fragment.code, fit * _echo(fragment, here, ""))


def _echo(fragment: Fragment, previous: str, following: str) -> float:
    pairs = (fragment.previous, previous), (fragment.following, following)
    above, below = (1.0 if there != here else 20.0 if here else 3.0 for there, here in pairs)
    return above * below


@template(0.03, wide=True)
def replace_statement(node: ast.stmt, site: Site) -> Edits:
    """A statement to a similar one from elsewhere."""
    old = site.source.code(node)
    for fragment, fit in () if blocks(node) else _borrowed(site):
        yield site.replace(node, fragment.code, fit * likeness(old, fragment.code) ** 3 / 4)

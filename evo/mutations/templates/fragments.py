"""Code borrowed from the files that the failing test ran: much of what a fix needs is already written."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from evo.edits.nodes import FunctionNode, is_docstring, names_in
from evo.mutations.kinds import last_name
from evo.mutations.site import Site, grouped
from evo.mutations.source import Exit, Source, blocks, last_line, statements
from evo.mutations.template import MAX_EDITS, Edits, template
from evo.mutations.templates.calls import with_argument
from evo.mutations.words import likeness

MAX_LINES = 3
MAX_CHARACTERS = 80
_TEST = re.compile(r"[=!<>]=| (?:[<>]|in|is) |\b(?:is|has)_?[a-z]|swith\(")
HOLE = "\1"
Compound = ast.BoolOp | ast.BinOp | ast.Call | ast.Compare | ast.IfExp | ast.Subscript | ast.Attribute


class Fragment(NamedTuple):
    """A piece of code, and the names that it needs."""

    code: str
    names: frozenset[str]
    previous: str = ""
    following: str = ""
    """For a statement, the first lines of those before and after it."""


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
                idle = is_docstring(statement) or isinstance(statement, FunctionNode | ast.Pass)
                if short and not idle:
                    names = names_in(ast.walk(statement))
                    found.append(Fragment(source.unindented(statement), names, previous, following))
    return found


@lru_cache(maxsize=16)
def _shapes(source: Source) -> dict[Fragment, Counter[str]]:
    """What the file does with values, as `f(_, 2)`, `_.f()` or `_ + 1`, and with which values."""
    found: dict[Fragment, Counter[str]] = defaultdict(Counter)
    called = {node.func for node in source.nodes if isinstance(node, ast.Call)}
    for node in source.nodes:
        if isinstance(node, Compound) and node not in called and node.lineno == node.end_lineno:
            start, end = source.span(node)
            parts = [*ast.iter_child_nodes(node), getattr(getattr(node, "func", None), "value", None)]
            for part in parts if end - start < MAX_CHARACTERS else ():
                if isinstance(part, ast.expr) and not isinstance(part, ast.Constant) and part not in called:
                    first, last = source.span(part)
                    shape = source.text[start:first] + HOLE + source.text[last:end]
                    names = names_in(ast.walk(node)) - names_in(ast.walk(part))
                    found[Fragment(shape, names)][source.code(part)] += 1
    return dict(found)


@lru_cache(maxsize=16)
def _options(source: Source) -> dict[str, list[Fragment]]:
    """The keyword arguments that each function is given."""
    found: dict[str, list[Fragment]] = defaultdict(list)
    for node in source.nodes:
        if isinstance(node, ast.Call):
            for each in node.keywords:
                found[last_name(node)].append(Fragment(source.code(each), names_in(ast.walk(each))))
    return dict(found)


def _usable(fragments: Iterable[Fragment], site: Site) -> Iterator[Fragment]:
    variables = set(site.bound_after(site.statement))
    return (each for each in fragments if all(site.is_global(name) for name in each.names - variables))


def _sources(site: Site) -> list[tuple[Source, float]]:
    return [(source, 1.0 if source is site.source else 0.2) for source in site.sources]


@lru_cache(maxsize=256)
def _uses(source: Source, code: str) -> dict[Fragment, float]:
    """What the file does with the value `code` or one of its name, and what it often does with any value."""
    name = code.rpartition(".")[2]
    fits = {
        shape: sum(1 if value == code else 0.3 if value.endswith(name) else 0.01 for value in values)
        for shape, values in _shapes(source).items()
    }
    return {shape: fits[shape] for shape in nlargest(2 * MAX_EDITS, fits, key=fits.__getitem__)}


@template(0.04, wide=True, cures=("TypeError", "AttributeError"))
def complete(node: ast.expr, site: Site) -> Edits:
    """`a` to `f(a)`, `a.b` or `a + 1`, where the repository does so with a like value."""
    if site.is_computed(node):
        code, line = site.code(node), site.source.lines[node.lineno - 1]
        for source, trust in _sources(site):
            uses = _uses(source, site.source.code(node))
            for shape in _usable(uses, site):
                if (whole := shape.code.replace(HOLE, code)) not in line:
                    yield site.replace(node, whole, trust * uses[shape] / 3)


@template(0.1, wide=True)
def borrow_option(node: ast.Call, site: Site) -> Edits:
    """`f(a)` to `f(a, b=1)`, where the repository calls `f` so elsewhere."""
    for source, trust in _sources(site):
        for option in _usable(_options(source).get(last_name(node), []), site):
            if option.code.partition("=")[0] not in [keyword.arg for keyword in node.keywords]:
                yield with_argument(node, option.code, trust / 2, site)


@template(0.1, wide=True)
def borrow_clause(node: ast.expr, site: Site) -> Edits:
    """`a` to `a and f(b)` or `a or f(b)`, for a test that the file makes of some value, and a `b` in `a`."""
    if not site.is_condition(node):
        return
    old = site.code(node)
    subjects = (part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute))
    for subject in (site.code(part) for part in subjects if site.scope.needs[part] and site.is_value(part)):
        uses = _uses(site.source, subject)
        for shape in (shape for shape in _usable(uses, site) if _TEST.search(shape.code)):
            if (test := grouped(shape.code.replace(HOLE, subject))) not in old:
                forms = f"{test} and {old}", f"{old} and not {test}", f"{old} or {test}"
                yield from (site.replace(node, form, uses[shape] / 3) for form in forms)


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


@template(0.06, wide=True)
def replace_statement(node: ast.stmt, site: Site) -> Edits:
    """A statement to a similar one from elsewhere."""
    old = site.source.code(node)
    for fragment, fit in () if blocks(node) else _borrowed(site):
        yield site.replace(node, fragment.code, fit * likeness(old, fragment.code) ** 3 / 4)

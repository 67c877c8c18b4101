"""The suspect statement that a template works on, and the ways to edit it."""

import ast
import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import indent

from evo.edits.nodes import FunctionNode, is_docstring
from evo.mutations.clues import Clues
from evo.mutations.kinds import Kind, agreement, last_name
from evo.mutations.scope import Scope
from evo.mutations.source import Source, blocks, last_line, parsed, statements
from evo.mutations.text import Edit

MAX_NODES = 200
"""The parts of one statement that are tried, the outermost first: a table may have thousands."""
SOFT = "\0"
"""Marks a bracket that is dropped if the code means the same without it, so no template needs precedence."""


def grouped(code: str) -> str:
    """An expression in soft brackets, safe to put anywhere."""
    return code if re.fullmatch(r"[\w.]+|\*.*", code) else f"{SOFT}({code}{SOFT})"


@dataclass(frozen=True)
class Site:
    """A suspect statement, with all that a template may draw on."""

    source: Source
    scope: Scope
    statement: ast.stmt
    clues: Clues
    neighbours: Sequence[str]
    """The other files that the failing test ran."""

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """The statement and its own parts: not the statements under it, nor annotations."""
        found: list[ast.AST] = [] if is_docstring(self.statement) else [self.statement]
        for node in found:
            notes = getattr(node, "annotation", None), getattr(node, "returns", None)
            parts = [n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.stmt) and n not in notes]
            if isinstance(node, ast.JoinedStr):
                # Before Python 3.12, only the fields of an f-string on one line have true positions.
                fields = [part.value for part in parts if isinstance(part, ast.FormattedValue)]
                parts = [field for field in fields if node.lineno == node.end_lineno]
            found += parts
        return found[:MAX_NODES]

    @cached_property
    def sources(self) -> list[Source]:
        """The statement's own file, and then its neighbours."""
        return [self.source, *map(parsed, self.neighbours)]

    @cached_property
    def block(self) -> list[ast.stmt]:
        """The statement with those before and after it."""
        parent = self.parent(self.statement)
        return next((b for b in blocks(parent) if self.statement in b), []) if parent else [self.statement]

    @cached_property
    def function(self) -> FunctionNode | None:
        """The innermost function around the statement."""
        return next((n for n in self.scope.ancestors(self.statement) if isinstance(n, FunctionNode)), None)

    @cached_property
    def in_loop(self) -> bool:
        """Whether a loop holds the statement."""
        return any(isinstance(above, ast.For | ast.While) for above in self.scope.ancestors(self.statement))

    @cached_property
    def step(self) -> str:
        """One level of indentation, as the file writes it."""
        return next(filter(None, map(self.source.indent, statements(self.source.tree))), "    ")

    def parent(self, node: ast.AST) -> ast.AST | None:
        """The node directly above `node`."""
        return self.scope.parents.get(node)

    def code(self, node: ast.AST) -> str:
        """An expression as it is written, safe to put anywhere."""
        code = self.source.code(node)
        is_closed = isinstance(node, ast.Slice | ast.Call | ast.Subscript | ast.Constant)
        return code if is_closed else grouped(code)

    def kind(self, node: ast.AST) -> Kind | None:
        """The kind of value that an expression seems to hold."""
        return self.scope.kinds.of(node)

    def suits(self, node: ast.AST, kind: Kind | None) -> float:
        """How likely an expression is to hold a `kind` of value."""
        return agreement(kind, self.kind(node))

    def variables(self, node: ast.AST, kind: Kind | None) -> dict[str, float]:
        """The local names that can be read at `node`, and how likely each is to hold a `kind` of value."""
        names = self.scope.variables(self.source.span(node)[0])
        known = self.scope.kinds.known
        return {
            name: agreement(kind, known.get(name)) * (0.2 if name in ("self", "cls", "_") else 1)
            for name in names
        }

    def bound_after(self, node: ast.AST) -> list[str]:
        """The local names that can be read once `node` has run."""
        return self.scope.variables(self.source.span(node)[1])

    def is_global(self, name: str) -> bool:
        """Whether the module or Python itself defines a name."""
        return name in self.source.globals or hasattr(builtins, name)

    def expressions(self, node: ast.AST) -> dict[str, ast.expr]:
        """The function's short expressions whose local names all have a value at `node`, by their text."""
        at_hand, needs = set(self.scope.variables(self.source.span(node)[0])), self.scope.needs
        return {code: each for code, each in self.scope.expressions.items() if needs[each] <= at_hand}

    def parameters(self, call: ast.Call) -> list[str]:
        """The names that a called function takes, if one of the files that the test ran defines it."""
        for source in self.sources:
            if callee := source.functions.get(last_name(call.func)):
                given = callee.args.posonlyargs + callee.args.args + callee.args.kwonlyargs
                return [each.arg for each in given if each.arg not in ("self", "cls")]
        return []

    def role(self, node: ast.AST) -> str:
        """The name of the parameter or variable that takes the value of `node`; empty if there is none."""
        match self.parent(node):
            case ast.keyword(arg=str(name)):
                return name
            case ast.Call() as call:
                return dict[ast.AST, str](zip(call.args, self.parameters(call), strict=False)).get(node, "")
            case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target) if target is not node:
                return last_name(target)
        return ""

    def is_value(self, node: ast.AST) -> bool:
        """Whether `node` is an expression that is read for its value, and not to call it or for effect."""
        return (
            isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            and not isinstance(node, ast.Slice | ast.Starred | ast.Lambda)
            and not isinstance(self.parent(node), ast.Expr | ast.Raise | ast.ExceptHandler)
            and not self.scope.is_called(node)
        )

    def is_computed(self, node: ast.AST) -> bool:
        """Whether `node` is a value, and neither a literal nor `self`."""
        return self.is_value(node) and not isinstance(node, ast.Constant) and last_name(node) != "self"

    def is_condition(self, node: ast.AST) -> bool:
        """Whether `node` decides a branch, a loop or a filter."""
        parent = self.parent(node)
        return node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())

    def replace(self, node: ast.AST, code: str, fit: float = 1.0) -> Edit:
        """Put `code` in the place of a node. The lines of a statement are indented to suit."""
        if isinstance(node, ast.stmt):
            code = indent(code, self.source.indent(node)).lstrip()
        elif isinstance(node, ast.expr) and not isinstance(node, ast.Slice):
            code = grouped(code)
        return Edit(*self.source.span(node), code, fit)

    def swap(self, first: ast.AST, second: ast.AST, fit: float = 1.0) -> Edit:
        """Exchange two expressions, of which `first` is written first."""
        (start, middle), (later, end) = self.source.span(first), self.source.span(second)
        return Edit(start, end, self.code(second) + self.source.text[middle:later] + self.code(first), fit)

    def without(self, items: Sequence[ast.AST], item: ast.AST, fit: float = 1.0) -> Edit:
        """Take one of some `items` that commas divide away, with its comma."""
        place, (start, end) = items.index(item), self.source.span(item)
        if place:
            return Edit(self.source.span(items[place - 1])[1], end, "", fit)
        return Edit(start, self.source.span(items[1])[0] if items[1:] else end, "", fit)

    def between(self, left: ast.AST, right: ast.AST, sign: str, fit: float = 1.0) -> Edit:
        """Put `sign` in the place of the operator between two operands."""
        start, end = self.source.span(left)[1], self.source.span(right)[0]
        gap = re.sub("#.*", lambda comment: " " * len(comment[0]), self.source.text[start:end])
        before, old = re.findall(r"^([\s()\\]*)(.*?)[\s()\\]*$", gap, re.DOTALL)[0]
        return Edit(start + len(before), start + len(before + old), sign, fit)

    def before(self, code: str, fit: float = 1.0) -> Edit:
        """Put statements above this one. A tab in `code` is one level of indentation."""
        return self._insert(self.statement.lineno - 1, code, fit)

    def after(self, code: str, fit: float = 1.0) -> Edit:
        """Put statements below this one. A tab in `code` is one level of indentation."""
        return self._insert(last_line(self.statement), code, fit)

    def _insert(self, line: int, code: str, fit: float) -> Edit:
        code = re.sub(r"(?m)^\t+", lambda tabs: self.step * len(tabs[0]), code)
        offset = self.source.starts[line]
        return Edit(offset, offset, indent(f"{code}\n", self.source.indent(self.statement)), fit)

    def rows(self, statement: ast.stmt) -> tuple[int, int]:
        """The offsets around the whole lines of a statement."""
        return self.source.starts[statement.lineno - 1], self.source.starts[last_line(statement)]

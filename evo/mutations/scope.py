"""The variables of one function: where each can be used, and what kind of value it seems to hold."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache

from evo.edits.nodes import FunctionNode
from evo.mutations.kinds import Kinds
from evo.mutations.source import Source, bound_by, first_line, last_line

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Scope:
    """An outermost function, or one statement of a module or class, with all that is nested in it."""

    def __init__(self, source: Source, root: ast.stmt, owner: ast.ClassDef | None) -> None:
        self.source, self.root, self.owner = source, root, owner
        self.lines = first_line(root), last_line(root)
        self.nodes: list[ast.AST] = [root]
        self.parents: dict[ast.AST, ast.AST] = {}
        for node in self.nodes:
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.expr_context):
                    self.parents[child] = node
                    self.nodes.append(child)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes that hold `node`, the innermost first."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def variables(self, offset: int) -> list[str]:
        """The local names that may have a value at a place in the text."""
        return list(dict.fromkeys(name for start, end, name in self._bindings if start <= offset <= end))

    @cached_property
    def locals(self) -> frozenset[str]:
        """Every name that is bound anywhere in the scope."""
        return frozenset(name for _, _, name in self._bindings)

    @cached_property
    def reads(self) -> Counter[str]:
        """How often each name is read."""
        return Counter(n.id for n in self.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))

    @cached_property
    def constants(self) -> list[object]:
        """The values of the scope's literals, each once."""
        return list(dict.fromkeys(node.value for node in self.nodes if isinstance(node, ast.Constant)))

    @cached_property
    def kinds(self) -> Kinds:
        """What the scope's expressions seem to hold."""
        return Kinds(self.source, self.nodes)

    @cached_property
    def members(self) -> set[str]:
        """What the class around the scope defines or takes from `self`."""
        if self.owner is None:
            return set()
        defined = [name for statement in self.owner.body for name in bound_by(statement) if name[:2] != "__"]
        return set(defined + re.findall(r"\bself\.(\w+)", self.source.code(self.owner)))

    @cached_property
    def expressions(self) -> dict[str, ast.expr]:
        """The short compound expressions that the scope evaluates, by their text."""
        compound = ast.Attribute | ast.Subscript | ast.Call | ast.BinOp | ast.Compare | ast.UnaryOp
        found = {
            self.source.code(n): n for n in self.nodes if isinstance(n, compound) and not self.is_called(n)
        }
        return {code: node for code, node in found.items() if len(code) < 60 and "\n" not in code}

    @cached_property
    def needs(self) -> dict[ast.AST, frozenset[str]]:
        """The local names under each node."""
        found = {n: self.locals & {n.id} if isinstance(n, ast.Name) else frozenset() for n in self.nodes}
        for node in reversed(self.nodes[1:]):
            found[self.parents[node]] |= found[node]
        return found

    def is_called(self, node: ast.AST) -> bool:
        """Whether `node` is the function of a call."""
        parent = self.parents.get(node)
        return isinstance(parent, ast.Call) and parent.func is node

    @cached_property
    def _bindings(self) -> list[tuple[int, int, str]]:
        found: list[tuple[int, int, str]] = []
        for node in self.nodes:
            match node:
                case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()):
                    found.append((*self._reach(node), name))
                case ast.ExceptHandler(name=str(name)):
                    found.append((*self.source.span(node), name))
                case ast.FunctionDef() | ast.Import() | ast.ImportFrom() if node is not self.root:
                    found += [(*self._reach(node), name) for name in bound_by(node)]
        return sorted(found)

    def _reach(self, binder: ast.AST) -> tuple[int, int]:
        start = self.source.span(binder)[1]
        for node in self.ancestors(binder):
            if isinstance(node, Comprehension):
                return self.source.span(node)
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
                start = self.source.span(node)[1]
            elif isinstance(node, ast.For) and start < self.source.span(node.iter)[0]:
                start = self.source.span(node.iter)[1]
            elif isinstance(node, FunctionNode | ast.Lambda):
                return start, self.source.span(node)[1]
        return start, self.source.span(self.root)[1]


@lru_cache(maxsize=256)
def scope_of(source: Source, root: ast.stmt, owner: ast.ClassDef | None) -> Scope:
    """The analysis of a scope, made once for each text of its file."""
    return Scope(source, root, owner)

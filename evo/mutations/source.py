"""A parsed Python file: where its nodes are, and what it offers as ingredients."""

import ast
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from textwrap import dedent

from evo.edits import indent_of, parse_python
from evo.edits.nodes import FunctionNode
from evo.mutations.text import Text

Exit = ast.Return | ast.Raise | ast.Break | ast.Continue

_UNSETTLING = re.compile("[\ud800-\udfff\r]")
_CODING = re.compile(r"\A((?:.*\n)?[ \t\f]*#.*coding)[:=]")


def mask(code: str) -> str:
    """`code` with a stand-in, one for one, for each character that would upset the parser's positions."""
    code = _UNSETTLING.sub(" ", re.sub("\\A\ufeff", "\f", code))
    return _CODING.sub(r"\1 ", code)


def blocks(statement: ast.AST) -> list[list[ast.stmt]]:
    """The lists of statements directly under a statement, those of its handlers and cases included."""
    clauses = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    found = [getattr(clause, name, None) for clause in clauses for name in ("body", "orelse", "finalbody")]
    return sorted(filter(None, found), key=lambda block: block[0].lineno)


def statements(root: ast.AST) -> Iterator[ast.stmt]:
    """Every statement under `root`, in the order of the text."""
    for block in blocks(root):
        for statement in block:
            yield statement
            yield from statements(statement)


def first_line(statement: ast.stmt) -> int:
    """Where a statement starts, with its decorators."""
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])


def last_line(statement: ast.stmt) -> int:
    """Where a statement ends."""
    return statement.end_lineno or statement.lineno


def bound_by(statement: ast.stmt) -> list[str]:
    """The names that a definition, an import or a plain assignment makes."""
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [(alias.asname or alias.name).partition(".")[0] for alias in aliases if alias.name != "*"]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return []


class Source(Text):
    """A Python file. One that does not parse has no statements."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.tree = parse_python(mask(self.text)) or ast.Module([], [])

    def span(self, node: ast.AST) -> tuple[int, int]:
        """The offsets of a node's first character, and of the one after its last."""
        at = vars(node)
        start = self._offset(at["lineno"], at["col_offset"])
        return start, self._offset(at["end_lineno"], at["end_col_offset"])

    def _offset(self, number: int, column: int) -> int:
        line = self.lines[number - 1]
        if not line.isascii():
            column = len(mask(line).encode()[:column].decode(errors="ignore"))
        return self.starts[number - 1] + column

    def code(self, node: ast.AST) -> str:
        """A node as it is written."""
        start, end = self.span(node)
        return self.text[start:end]

    def indent(self, statement: ast.stmt) -> str:
        """The white space that starts a statement's line."""
        return indent_of(self.lines[statement.lineno - 1])

    def unindented(self, statement: ast.stmt) -> str:
        """A statement as it would be written at the margin."""
        return dedent(self.indent(statement) + self.code(statement))

    def around(self, line: int) -> list[ast.stmt]:
        """The statements that hold a line, the outermost first."""
        found: list[ast.stmt] = []
        while True:
            under = blocks(found[-1] if found else self.tree)
            nearest = [s for block in under for s in block[bisect_left(block, line, key=last_line) :][:1]]
            if not (inner := [statement for statement in nearest if first_line(statement) <= line]):
                return found
            found.append(inner[0])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Every node of the file."""
        return list(ast.walk(self.tree))

    @cached_property
    def globals(self) -> dict[str, ast.stmt]:
        """The statement that makes each of the module's names."""
        return {name: statement for statement in self.tree.body for name in bound_by(statement)}

    @cached_property
    def functions(self) -> dict[str, FunctionNode]:
        """The functions and methods by name, and each class's `__init__` by the name of the class."""
        found = {s.name: s for s in self.tree.body if isinstance(s, FunctionNode)}
        for owner in (s for s in statements(self.tree) if isinstance(s, ast.ClassDef)):
            for method in (s for s in owner.body if isinstance(s, FunctionNode)):
                found.setdefault(owner.name if method.name == "__init__" else method.name, method)
        return found

    @cached_property
    def idle(self) -> set[str]:
        """The imports and private definitions that the file never uses."""
        said = Counter(self.tokens)
        imports = (name for name, s in self.globals.items() if isinstance(s, ast.Import | ast.ImportFrom))
        private = (name for name in [*self.globals, *self.functions] if re.match("_[^_]", name))
        return {name for name in [*imports, *private] if said[name] == 1}

    @cached_property
    def attributes(self) -> dict[str, set[str]]:
        """The attributes that the file takes from each name."""
        found: dict[str, set[str]] = defaultdict(set)
        for owner, dot, name in self.phrases:
            if dot == "." and name.isidentifier():
                found[owner].add(name)
        return dict(found)

    @cached_property
    def strings(self) -> list[str]:
        """The short string literals of the file, without their quotes."""
        return list(dict.fromkeys(t[1:-1] for t in self.tokens if t[0] in "'\"" and 2 < len(t) < 40))


@lru_cache(maxsize=32)
def parsed(text: str) -> Source:
    """The analysis of a file, which every candidate that has the same text shares."""
    return Source(text)

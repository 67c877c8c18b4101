"""Where the functions of a file start and end."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from evo.edits import braces
from evo.edits.lines import BOM, split_lines
from evo.edits.nodes import FunctionNode
from evo.edits.python import PYTHON, parse_python


@dataclass(frozen=True)
class Function:
    """A function by its qualified name, such as `Cart.total`, and its lines from 1, with any decorators."""

    name: str
    start: int
    end: int

    @property
    def lines(self) -> range:
        """The numbers of its lines."""
        return range(self.start, self.end + 1)


@lru_cache(maxsize=128)
def functions(path: str, text: str) -> tuple[Function, ...]:
    """The named functions of a file in order, an outer one before those inside it.

    Empty if the file does not parse, or is not Python, Rust, JavaScript, TypeScript, Go, C, C++ or Java.
    """
    spans = _python(text) if path.endswith(PYTHON) else braces.spans(path, text)
    return tuple(sorted((Function(*span) for span in spans), key=lambda found: (found.start, -found.end)))


def function_at(path: str, text: str, number: int) -> Function | None:
    """The outermost function that holds the line with that number."""
    return next((each for each in functions(path, text) if number in each.lines), None)


def first_line(node: ast.stmt, lines: Sequence[str]) -> int:
    """The number of the line on which a statement starts, counting its decorators."""
    decorators = getattr(node, "decorator_list", None)
    if not decorators:
        return node.lineno
    above = range(decorators[0].lineno, 0, -1)
    return next((number for number in above if lines[number - 1].lstrip().startswith("@")), node.lineno)


def _python(text: str) -> Iterator[tuple[str, int, int]]:
    # Python ends a line at a lone carriage return too, so its line numbers would not be ours.
    tree = None if re.search("\r(?!\n)", text) else parse_python(text)
    lines = split_lines(text.removeprefix(BOM))
    pending: list[tuple[str, ast.AST]] = [("", tree)] if tree else []
    while pending:
        scope, node = pending.pop()
        if isinstance(node, FunctionNode):
            yield scope + node.name, first_line(node, lines), node.end_lineno or node.lineno
        if isinstance(node, FunctionNode | ast.ClassDef):
            scope += f"{node.name}."
        pending += [(scope, child) for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]

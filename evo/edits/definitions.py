"""Picking the functions, imports and constants out of a reply that is not code as a whole."""

import ast
import builtins
import re
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from typing import Literal

from evo.edits import braces
from evo.edits.blocks import fenced
from evo.edits.lines import indent_of, words_in
from evo.edits.nodes import FunctionNode, is_docstring, names_in
from evo.edits.outline import first_line, functions
from evo.edits.python import PYTHON, parse_python

_STATEMENT = re.compile(r"\s*+(?:@\w|(?:async +)?def |import |from \S+ import|\w++ *+(?::[^=]*+)?=)")
_CLASS = re.compile(r"\s*+class (\w+)")
_STRING = re.compile(r"""#[^\n]*|(\"""|'''|"|')(?:\\.|(?!\1).)*+\1""", re.DOTALL)
IMPORT = re.compile(r"(?:use .*;|import .*[\"';]|#include .*|const .*= require\(.*)\s*")
_DEFINITIONS, _SNIPPETS = 500, 20


@dataclass(frozen=True)
class Definition:
    """A statement that gives a name its meaning. Rows count from 0 within `lines`."""

    kind: Literal["function", "import", "value"]
    name: str
    lines: tuple[str, ...]
    uses: frozenset[str] = frozenset()
    """The names that it needs from outside. Those of attributes start with a dot."""
    parameters: tuple[str, ...] = ()
    head: int = 0
    """The row after its decorators."""
    body: int | None = None
    """The row on which its body starts, if that has lines of its own."""
    docstring: range = range(0)
    string_rows: frozenset[int] = frozenset()
    """The rows that start inside a string."""
    is_stub: bool = False


def definitions(path: str, lines: Sequence[str]) -> list[Definition]:
    """The complete definitions among `lines`, in order. Methods are named with their class."""
    if path.endswith(PYTHON):
        return list(islice(_python(lines), _DEFINITIONS))
    snippets = [code for code, _ in fenced(lines)] or [list(dropwhile(_is_prose, lines))]
    return list(
        islice((found for code in snippets[:_SNIPPETS] for found in _braced(path, code)), _DEFINITIONS)
    )


def _is_prose(line: str) -> bool:
    return not (
        line.rstrip().endswith(tuple("{}();")) or IMPORT.fullmatch(line) or braces.ATTRIBUTE.match(line)
    )


def _python(lines: Sequence[str]) -> Iterator[Definition]:
    classes: list[tuple[int, str]] = []
    # An unclosed bracket is read to the end of the reply, so there is a budget on the lines read in all.
    done, budget = 0, iter(range(2 * len(lines) + 20_000))
    for row, line in enumerate(lines):
        if row < done or not _is_code(line):
            continue
        depth = len(indent_of(line))
        classes = [(outer, name) for outer, name in classes if outer < depth]
        header = _CLASS.match(line)
        if header or _STATEMENT.match(line):
            node, code = _statement(lines, row, budget)
            if node:
                yield from _defined(node, code, "".join(f"{name}." for _, name in classes))
                done = row if isinstance(node, ast.ClassDef) else row + len(code)
        if header:
            classes.append((depth, header[1]))


def _statement(
    lines: Sequence[str], start: int, budget: Iterator[int]
) -> tuple[ast.stmt | None, Sequence[str]]:
    """The statement that starts on a row, and its lines."""
    code = lines[start : _end(lines, start, budget)]
    source = "\n".join(["if 1:" if indent_of(lines[start]) else "pass", *code, ""])
    # Python ends a line at a lone carriage return too, so its line numbers would not be ours.
    if code and "\r" not in source and (tree := parse_python(source)):
        outer = tree.body[-1]
        node = ast.increment_lineno(outer.body[0] if isinstance(outer, ast.If) else outer, -1)
        return node, code[: node.end_lineno]
    return None, ()


def _end(lines: Sequence[str], start: int, budget: Iterator[int]) -> int:
    """The first row, outside strings and brackets, that is no longer indented; `start` if there is none."""
    depth = len(indent_of(lines[start]))
    source = (f"{lines[row].lstrip()}\n" for row, _ in zip(range(start, len(lines)), budget, strict=False))
    first = start
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(source.__next__):
            if token.type == tokenize.NEWLINE:
                is_decorator, end = lines[first].lstrip().startswith("@"), start + token.end[0]
                first = next((row for row in range(end, len(lines)) if _is_code(lines[row])), len(lines))
                if first == len(lines) or (len(indent_of(lines[first])) <= depth and not is_decorator):
                    return end
    return start


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _defined(node: ast.stmt, code: Sequence[str], scope: str) -> Iterator[Definition]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in list(node.names):
            node.names = [alias]
            yield Definition("import", alias.asname or alias.name, (ast.unparse(node),))
    elif isinstance(node, FunctionNode):
        yield _function(node, code, scope)
    else:
        names = [node.name] if isinstance(node, ast.ClassDef) else names_in(ast.walk(node), ast.Store)
        for name in sorted(set(names) - set(dir(builtins))):
            yield Definition("value", scope + name, tuple(code), _uses(node), string_rows=_string_rows(code))


def _function(node: FunctionNode, code: Sequence[str], scope: str) -> Definition:
    first = node.body[0]
    body = first_line(first, code) - 1
    is_inline = first.col_offset > len(indent_of(code[first.lineno - 1]))
    has_docstring = ast.get_docstring(node, clean=False) is not None
    return Definition(
        "function",
        scope + node.name,
        tuple(code),
        _uses(node),
        parameters=tuple(each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)),
        head=node.lineno - 1,
        body=None if is_inline else body,
        docstring=range(body, first.end_lineno or 0) if has_docstring and not is_inline else range(0),
        string_rows=_string_rows(code),
        is_stub=all(isinstance(each, ast.Pass) or is_docstring(each) for each in node.body),
    )


def _uses(node: ast.stmt) -> frozenset[str]:
    inner = list(ast.walk(node))
    own = names_in(inner, ast.Store) | {each.arg for each in inner if isinstance(each, ast.arg)}
    own |= {each.asname or each.name for each in inner if isinstance(each, ast.alias)}
    own -= {name for each in inner if isinstance(each, ast.Global) for name in each.names}
    attributes = {f".{each.attr}" for each in inner if isinstance(each, ast.Attribute)}
    return (names_in(inner, ast.Load) - own) | attributes


def _string_rows(code: Sequence[str]) -> frozenset[int]:
    text = "\n".join(code)
    rows: set[int] = set()
    row = done = 0
    for string in _STRING.finditer(text):
        row += text.count("\n", done, string.start())
        rows.update(range(row + 1, row + 1 + string[0].count("\n")))
        done = string.start()
    return frozenset(rows)


def _braced(path: str, code: Sequence[str]) -> Iterator[Definition]:
    for line in filter(IMPORT.fullmatch, code):
        yield Definition("import", line.strip(), (line.rstrip(),))
    # What follows a closing brace may be prose, or may be cut off.
    closers = [row + 1 for row, line in enumerate(code) if line.strip() in ("}", "};")]
    outlines = (functions(path, "\n".join(code[:end])) for end in [len(code), *closers[:-6:-1]])
    done = 0
    for function in next(filter(None, outlines), ()):
        if function.start > done:
            lines, done = tuple(code[function.start - 1 : function.end]), function.end
            yield braced_function(path, function.name, lines)


def braced_function(path: str, name: str, lines: Sequence[str]) -> Definition:
    """The definition of the function that `lines` hold, in a language with braces."""
    words = words_in(lines)
    head = next((row for row, line in enumerate(lines) if not braces.ATTRIBUTE.match(line)), 0)
    opening = next((row for row in range(head, len(lines) - 2) if lines[row].rstrip().endswith("{")), None)
    return Definition(
        "function",
        name,
        tuple(lines),
        frozenset([*words, *(f".{word}" for word in words)]),
        head=head,
        body=None if opening is None else opening + 1,
        string_rows=frozenset(braces.string_rows(path, "\n".join(lines))),
    )

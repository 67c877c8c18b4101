"""Reading Python that anybody may have written, with no warnings and no crashes.

Candidates share most of their text, so a module is cut into definitions and methods, and each is read once.
"""

import __future__

import ast
import hashlib
import re
import threading
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from evo.core.candidate import encode
from evo.edits.nodes import FunctionNode

PYTHON = (".py", ".pyi", ".pyw")
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

_DEFINITION = re.compile(r"\n\r?\n(?=@|def |async def |class )")
_METHOD = re.compile(r"\n\r?\n(?=    (?:@|def |async def ))")
_OTHER_ENCODING = re.compile(r"(?:.*\n)?.*coding[:=][ \t]*+(?!(?i:utf-?8)\s)")
_FILTERS = threading.Lock()  # Warning filters are global to the process.


@dataclass(frozen=True)
class Part:
    """Whole statements of a module, or of one of its classes."""

    hashes: str
    """One for each statement. Formatting does not enter them."""
    sound: bool
    """It compiles, and would wherever it stood. If not, only the whole module can tell."""


def compile_python(text: str, flags: int = 0) -> object:
    """`compile`, reading `text` as an import would read its bytes. Raises one of `UNPARSABLE`."""
    with _FILTERS, warnings.catch_warnings(action="ignore"):
        return compile(encode(text), "<candidate>", "exec", flags, dont_inherit=True, optimize=0)


def parse_python(text: str) -> ast.Module | None:
    """A fresh tree of `text`; `None` if it does not parse."""
    try:
        return cast(ast.Module, compile_python(text, ast.PyCF_ONLY_AST))
    except UNPARSABLE:
        return None


@lru_cache(maxsize=32)
def parts(text: str) -> tuple[Part, ...] | None:
    """The parts of a module; `None` if it does not parse.

    A cut inside a string or a bracket leaves a piece that does not parse; then the larger piece is read.
    """
    if not _OTHER_ENCODING.match(text):
        pieces = enumerate(_cut(_DEFINITION, text))
        found = [part for index, piece in pieces for part in _definition(piece, first=index == 0)]
        if all(found):
            return tuple(filter(None, found))
    whole = _part.__wrapped__(text, "", False)
    return (whole,) if whole else None


def short_hash(text: str) -> str:
    """96 bits of a hash of `text`."""
    return hashlib.sha256(encode(text)).hexdigest()[:24]


def _definition(text: str, *, first: bool) -> list[Part | None]:
    opening = "" if first else "pass\n"  # So that a late `from __future__` is not sound.
    methods = _cut(_METHOD, text)
    last = len(methods) - 1
    found = [_part(each, "class _:\n" if row else opening, row < last) for row, each in enumerate(methods)]
    return found if all(found) else [_part(text, opening, False)]


def _cut(pattern: re.Pattern[str], text: str) -> list[str]:
    cuts = [cut.end() for cut in pattern.finditer(text)]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


@lru_cache(maxsize=2048)
def _part(text: str, opening: str, goes_on: bool) -> Part | None:
    """`text`, which stands after the statement `opening`, and may end in a class that `goes_on`."""
    source = opening + text + "    pass\n" * goes_on
    if (tree := parse_python(source)) is None:
        return None
    sound = not _declares_global(tree) and _compiles(source)
    if goes_on:
        # Where the added `pass` has landed shows whether the next method belongs to a class.
        last = tree.body[-1]
        if not (isinstance(last, ast.ClassDef) and isinstance(last.body.pop(), ast.Pass)):
            return None
    hashes = []
    try:
        for statement in tree.body:
            members: list[ast.stmt] = []
            if isinstance(statement, ast.ClassDef):
                members, statement.body = statement.body, []
            hashes += [f"\n{_tree_hash(statement)}", *(f" {_tree_hash(each)}" for each in members)]
    except (RecursionError, ValueError):  # Too deep to dump, or an integer too long to print.
        return None
    return Part("".join(hashes[bool(opening) :]), sound)


def _declares_global(tree: ast.AST) -> bool:
    """Outside any function, where it clashes with a use of the name in an earlier part."""
    pending = [tree]
    for node in pending:
        if not isinstance(node, FunctionNode | ast.expr):
            pending += ast.iter_child_nodes(node)
    return any(isinstance(node, ast.Global) for node in pending)


def _compiles(source: str) -> bool:
    try:
        compile_python(source, __future__.annotations.compiler_flag)  # An earlier part may have asked for it.
    except UNPARSABLE:
        return False
    return True


def _tree_hash(statement: ast.stmt) -> str:
    return short_hash(ast.dump(statement))

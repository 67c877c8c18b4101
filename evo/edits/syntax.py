"""Parsing files that anybody may have written, with no warnings and no crashes."""

import ast
import json
import re
import threading
import tomllib
import warnings
from typing import cast

from evo.core.candidate import encode
from evo.core.report import Finding, Line
from evo.edits.lines import BOM, legible

PYTHON = (".py", ".pyi", ".pyw")
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_JSON_WITH_COMMENTS = re.compile(r"(?:^|/)(?:[tj]sconfig[^/]*|\.eslintrc|\.?devcontainer|\.vscode/.*)\.json$")
_FILTERS = threading.Lock()  # Warning filters are global to the process.


def parse_python(text: str) -> ast.Module | None:
    """A fresh tree of `text`, read as an import would read its bytes; `None` if it does not parse."""
    try:
        return cast(ast.Module, _compile(text, ast.PyCF_ONLY_AST))
    except _UNPARSABLE:
        return None


def syntax_error(path: str, text: str) -> Finding | None:
    """Why a Python, JSON or TOML file cannot be loaded; `None` if it can, or is of another kind."""
    try:
        if path.endswith(PYTHON):
            _compile(text, 0)
        elif path.endswith(".json") and not _JSON_WITH_COMMENTS.search(path):
            json.loads(text.removeprefix(BOM), parse_int=str)
        elif path.endswith(".toml"):
            tomllib.loads(text.removeprefix(BOM))
    except _UNPARSABLE as error:
        number, message = _explained(error)
        return Finding(Line(path, max(1, number)), legible(f"syntax error: {message}"), fatal=True)
    return None


def _compile(text: str, flags: int) -> object:
    with _FILTERS, warnings.catch_warnings(action="ignore"):
        return compile(encode(text), "<candidate>", "exec", flags, dont_inherit=True, optimize=0)


def _explained(error: BaseException) -> tuple[int, str]:
    """The line and the message, apart, so that an error is still the same one after its line has moved."""
    if isinstance(error, SyntaxError | json.JSONDecodeError):
        return error.lineno or 1, re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    if isinstance(error, RecursionError | MemoryError):
        return 1, "nested too deeply"
    message, _, place = str(error).partition(" (at ")
    number = re.match(r"line (\d+)", place)
    return int(number[1]) if number else 1, message

"""Finding out whether a file can be loaded at all."""

import json
import re
import tomllib

from evo.core.report import Finding, Line
from evo.edits.lines import BOM, legible
from evo.edits.python import PYTHON, UNPARSABLE, compile_python, parts

_JSON_WITH_COMMENTS = re.compile(r"(?:^|/)(?:[tj]sconfig[^/]*|\.eslintrc|\.?devcontainer|\.vscode/.*)\.json$")


def syntax_error(path: str, text: str) -> Finding | None:
    """Why a Python, JSON or TOML file cannot be loaded; `None` if it can, or is of another kind."""
    try:
        if path.endswith(PYTHON):
            if not ((found := parts(text)) and all(part.sound for part in found)):
                compile_python(text)
        elif path.endswith(".json") and not _JSON_WITH_COMMENTS.search(path):
            json.loads(text.removeprefix(BOM), parse_int=str)
        elif path.endswith(".toml"):
            tomllib.loads(text.removeprefix(BOM))
    except UNPARSABLE as error:
        number, message = _explained(error)
        return Finding(Line(path, max(1, number)), legible(f"syntax error: {message}"), fatal=True)
    return None


def _explained(error: BaseException) -> tuple[int, str]:
    """The line and the message, apart, so that an error is still the same one after its line has moved."""
    if isinstance(error, SyntaxError | json.JSONDecodeError):
        return error.lineno or 1, re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    if isinstance(error, RecursionError | MemoryError):
        return 1, "nested too deeply"
    message, _, place = str(error).partition(" (at ")
    number = re.match(r"line (\d+)", place)
    return int(number[1]) if number else 1, message

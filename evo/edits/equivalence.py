"""Telling when two candidates are the same program in another layout."""

import re
from collections.abc import Iterator
from functools import lru_cache

from evo.core.candidate import Candidate, digest
from evo.edits.python import PYTHON, parts, short_hash

_DIRECTIVE = re.compile(
    r"#[ \t]*+(?i:noqa|nosec|(?:type|mypy|pyright|pylint|ruff|flake8|isort|fmt|pragma):).*"
)
_FREE_FORM = (".c", ".h", ".cc", ".cpp", ".hpp", ".java", ".ts", ".mjs", ".cjs", ".js")
_LAYOUT_MAY_MATTER = re.compile(r'`|"""|R"|\\\s*\n|</|/>')
"""Signs of a string, a macro or JSX that goes on over several lines."""


def fingerprint(candidate: Candidate) -> str:
    """Equal for candidates that differ only in formatting, and never for two that may behave differently.

    Line numbers, and code that reads its own source, do not count as behaviour.
    """
    changed: dict[str, str | None] = {}
    for path, text in candidate.changes.items():
        if text is None:
            changed[path] = None
        elif path not in candidate.base or essence(path, text) != essence(path, candidate.base[path]):
            changed[path] = essence(path, text)
    return digest(changed)


@lru_cache(maxsize=32)
def essence(path: str, text: str) -> str:
    """A hash of one file that its formatting does not enter."""
    first_line = text.partition("\n")[0]
    shebang = first_line if first_line.startswith("#!") else ""
    if path.endswith(PYTHON) and (found := parts(text)):
        statements = "".join(part.hashes for part in found)
        directed = ["".join(line.split()) for line in _directed(text)]
        return short_hash(f"tree {shebang}\n{directed}\n{statements}")
    if path.endswith(_FREE_FORM) and not _LAYOUT_MAY_MATTER.search(text):
        text = "\n".join([shebang, *filter(None, (line.strip(" \t\r") for line in text.split("\n")))])
    elif path.endswith((*_FREE_FORM, ".rs", ".go")):
        text = text.rstrip("\n")
    return short_hash(f"text {text}")


def _directed(text: str) -> Iterator[str]:
    """The lines of Python with a comment that a linter, a type checker or a coverage tool obeys."""
    for comment in _DIRECTIVE.finditer(text):
        yield text[text.rfind("\n", 0, comment.start()) + 1 : comment.end()]

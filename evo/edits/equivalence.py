"""Telling when two candidates are the same program in another layout."""

import ast
import hashlib
import re
from functools import lru_cache

from evo.core.candidate import Candidate, digest, encode
from evo.edits.syntax import PYTHON, parse_python

_DEFINITION = re.compile(r"\n\r?\n(?=@|def |async def |class )")
_METHOD = re.compile(r"\n\r?\n(?=    (?:@|def |async def ))")
_OTHER_ENCODING = re.compile(r"(?:.*\n)?.*coding[:=][ \t]*+(?!(?i:utf-?8)\s)")
_DIRECTED = re.compile(
    r"^.*#[ \t]*+(?:noqa|nosec|(?:type|mypy|pyright|pylint|ruff|flake8|isort|fmt|pragma):).*",
    re.IGNORECASE | re.MULTILINE,
)
"""A line of Python with a comment that a linter, a type checker or a coverage tool obeys."""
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
    if path.endswith(PYTHON) and (statements := _python(text)) is not None:
        directed = ["".join(line.split()) for line in _DIRECTED.findall(text)]
        return _hash(f"tree {shebang}\n{directed}\n{statements}")
    if path.endswith(_FREE_FORM) and not _LAYOUT_MAY_MATTER.search(text):
        text = "\n".join([shebang, *filter(None, (line.strip(" \t\r") for line in text.split("\n")))])
    elif path.endswith((*_FREE_FORM, ".rs", ".go")):
        text = text.rstrip("\n")
    return _hash(f"text {text}")


def _python(text: str) -> str | None:
    """The hashes of a module's statements.

    Candidates share most of their text, so it is cut into definitions and methods, whose hashes are cached.
    A cut inside a string or a bracket leaves a part that does not parse; then the larger part is parsed.
    """
    if not _OTHER_ENCODING.match(text):
        parts = [_definition(part) for part in _cut(_DEFINITION, text)]
        if None not in parts:
            return "".join(filter(None, parts))
    return _statements(text, inside=False, goes_on=False)


@lru_cache(maxsize=2048)
def _part(text: str, inside: bool, goes_on: bool) -> str | None:
    return _statements(text, inside=inside, goes_on=goes_on)


def _definition(text: str) -> str | None:
    methods = _cut(_METHOD, text)
    parts = [_part(method, index > 0, index < len(methods) - 1) for index, method in enumerate(methods)]
    return _part(text, False, False) if None in parts else "".join(filter(None, parts))


def _cut(pattern: re.Pattern[str], text: str) -> list[str]:
    cuts = [cut.end() for cut in pattern.finditer(text)]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def _statements(text: str, *, inside: bool, goes_on: bool) -> str | None:
    """The hashes of `text`, which may start `inside` a class, and may end in a class that `goes_on`."""
    tree = parse_python("class _:\n" * inside + text + "    pass\n" * goes_on)
    if tree is None:
        return None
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
            hashes += [f"\n{_hash(ast.dump(statement))}", *(f" {_hash(ast.dump(each))}" for each in members)]
    except (RecursionError, ValueError):  # Too deep to dump, or an integer too long to print.
        return None
    return "".join(hashes[inside:])


def _hash(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()[:24]

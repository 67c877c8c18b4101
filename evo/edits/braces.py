"""Finding functions in languages with braces, by the tokens that come before each brace."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import splitext

from evo.edits.lines import split_lines

# The patterns read a header: tokens with one space between them, in which each closed bracket is one
# token that holds its last word. So `func (c *Cart) Total(n int) int` reads `func (Cart) Total (int) int`.
_NAME = r"(?<!\S)(?P<name>[\w$#]+)"
_CALL = r"(?!(?:if|for|while|switch|catch|with|try|synchronized|return|function|await)\b)(?<!new )(?<!\. )"
_PARAMETERS = r"(?:< [^(]*> )?\(\S*"
_TYPED = r"(?: : (?:(?!function |class |\(\S* :).)*[^:|&<,])?"
_RUST = (r"\bfn (?P<name>\w+)(?!.*\bfn \w)",)
_GO = (r"\bfunc (?:\((?P<owner>\w+)\) )?(?P<name>\w+) (?:\[\S* )?\((?!.*\bfunc (?:\S+ )?\w+ \()",)
_SCRIPT = (
    rf"\bfunction (?:\* )?{_NAME} {_PARAMETERS}{_TYPED}$",
    rf"{_NAME} (?:: [^=]* )?[=:] (?:async )?(?:function (?:\* )?{_PARAMETERS}{_TYPED}"
    rf"|(?:{_PARAMETERS}{_TYPED}|\w+) =>)$",
    rf"{_CALL}(?<!extends ){_NAME} {_PARAMETERS}{_TYPED}$",
)
_C = (
    rf"{_CALL}(?<!@ )(?<!record )(?:\b(?P<owner>\w+) :: (?:~ )?)?{_NAME} \(\S*"
    r"(?: (?:const|noexcept|override|final))*(?: (?:throws|:|->) .*)?$",
)
_LANGUAGES = {
    suffix: (lexer, [re.compile(header) for header in headers])
    for lexer, suffixes, headers in [
        ("rust", ".rs", _RUST),
        ("go", ".go", _GO),
        ("javascript", ".js .mjs .cjs .jsx", _SCRIPT),
        ("typescript", ".ts .mts .cts .tsx", _SCRIPT),
        ("cpp", ".c .h .cc .cpp .cxx .hpp", _C),
        ("java", ".java", _C),
    ]
    for suffix in suffixes.split()
}
_SCOPE = re.compile(
    r"\b(?:impl (?:< .*? > )?(?:.* for )?(?:& )?(?:\w+ :: )*"
    r"|(?:class|struct|trait|interface|enum|record|mod|namespace) )(?P<name>\w+)[^=]*$"
)
_TOKEN = re.compile(r"[\w$#]+|=>|->|::|\S|\n")
_APOSTROPHE = re.compile(r"(?<=\w)'(?=\w)")
"""In the text of JSX, the lexer would take it for the start of a string."""
_TYPE_LITERAL = ("interface", "struct", ":", "<", "|", "&", ",")
_HEADER_TOKENS, _DEEPEST = 60, 200
ATTRIBUTE = re.compile(r"\s*(?:#\[|@\w|template\b)")
_RETURN_TYPE = re.compile(r"[\w \t*&<>]+\s*")


@dataclass
class _Bracket:
    opener: str = ""
    scope: str = ""
    start: int | None = None
    """The line of the function's name, if this bracket holds a function's body."""
    header: list[tuple[str, int]] = field(default_factory=list)


def spans(path: str, text: str) -> list[tuple[str, int, int]]:
    """The name, first line and last line of each function; none if the brackets do not pair up."""
    if splitext(path)[1] not in _LANGUAGES:
        return []
    lexer, headers = _LANGUAGES[splitext(path)[1]]
    lines = split_lines(text)
    found, stack = [], [_Bracket()]
    for token, number in _code(lexer, text):
        if token in "([{":
            stack.append(_opened(token, stack[-1], headers))
        elif token in ")]}":
            closed = stack.pop()
            if closed.opener + token not in ("()", "[]", "{}"):
                return []
            if closed.start:
                found.append((closed.scope.rstrip("."), _top(lines, closed.start, lexer), number))
            _close(closed, stack[-1].header, token, number)
        elif token == ";":
            stack[-1].header.clear()
        else:
            stack[-1].header.append((token, number))
        if len(stack) > _DEEPEST:
            return []
    return found if len(stack) == 1 else []


def string_rows(path: str, text: str) -> set[int]:
    """The lines, counted from 0, that start inside a string."""
    rows: set[int] = set()
    row = 0
    for kind, value in _lexed(_LANGUAGES[splitext(path)[1]][0], text):
        if kind.startswith("Token.Literal.String") and not kind.endswith("Doc"):
            rows.update(range(row + 1, row + 1 + value.count("\n")))
        row += value.count("\n")
    return rows


def _lexed(lexer: str, text: str) -> Iterator[tuple[str, str]]:
    from pygments.lexers import get_lexer_by_name

    if lexer in ("javascript", "typescript"):
        text = _APOSTROPHE.sub("_", text)
    tokens = get_lexer_by_name(lexer).get_tokens_unprocessed(text + "\n")
    return ((str(kind), value) for _, kind, value in tokens)


def _code(lexer: str, text: str) -> Iterator[tuple[str, int]]:
    """The tokens outside strings and comments, each with the number of its line."""
    skipped = ("Token.Comment", "Token.Literal.String")
    code = (
        re.sub(".+", " ", value) if kind.startswith(skipped) else value for kind, value in _lexed(lexer, text)
    )
    number = 1
    for token in _TOKEN.findall("".join(code)):
        if token == "\n":
            number += 1
        else:
            yield token, number


def _opened(opener: str, outer: _Bracket, headers: list[re.Pattern[str]]) -> _Bracket:
    if opener != "{" or _awaits_type(outer.header):
        return _Bracket(opener, outer.scope)
    tokens = outer.header[-_HEADER_TOKENS:]
    header = " ".join(token for token, _ in tokens)
    for pattern in headers:
        if function := pattern.search(header):
            name = ".".join(filter(None, [function.groupdict().get("owner"), function["name"]]))
            return _Bracket(
                opener, f"{outer.scope}{name}.", tokens[header.count(" ", 0, function.start())][1]
            )
    scope = _SCOPE.search(header)
    return _Bracket(opener, f"{outer.scope}{scope['name']}." if scope else outer.scope)


def _close(closed: _Bracket, header: list[tuple[str, int]], closer: str, number: int) -> None:
    """A block ends its statement; any other bracket becomes one token of the `header` around it."""
    if closer == "}" and not _awaits_type(header):
        header.clear()
    else:
        word = next((token for token, _ in reversed(closed.header) if token.isidentifier()), "")
        header.append((closed.opener + word + closer, number))


def _awaits_type(header: list[tuple[str, int]]) -> bool:
    """Whether a brace after `header` opens a type or a value. Rust's `where` clauses end in a comma."""
    recent = [token for token, _ in header[-_HEADER_TOKENS:]]
    return bool(recent) and recent[-1] in _TYPE_LITERAL and "where" not in recent


def _top(lines: list[str], number: int, lexer: str) -> int:
    """The first line of the function that is named on line `number`."""
    while number > 1 and (
        ATTRIBUTE.match(lines[number - 2])
        or (lexer == "cpp" and _RETURN_TYPE.fullmatch(lines[number - 2].strip()))
    ):
        number -= 1
    return number

"""Swaps of one token, for the languages of the C family, which evo does not parse."""

import re
from collections.abc import Container, Iterator

from evo.mutations.text import Edit, Text

SUFFIXES = (".c", ".cc", ".cpp", ".h", ".go", ".java", ".js", ".cjs", ".mjs", ".jsx", ".rs", ".ts", ".tsx")

_SWAPS = {
    "comparison": (1.0, "< <= > >=, <= < >= >, > >= < <=, >= > <= <, == !=, != ==, === !==, !== ==="),
    "connective": (0.6, "&& ||, || &&"),
    "arithmetic": (
        0.6,
        "+ - *, - +, * / +, / * %, % /, += -= =, -= +=, *= /= +=, ++ --, -- ++, << >>, >> <<",
    ),
    "constant": (0.4, "true false, false true"),
    "sibling": (0.4, "min max, max min, floor ceil, ceil floor, any all, all any, some every, every some"),
}
_OTHERS = {
    old: [(new, prior / 3**rank, template) for rank, new in enumerate(others)]
    for template, (prior, rows) in _SWAPS.items()
    for old, *others in map(str.split, rows.split(","))
}
# Only an operator with white space on both sides is surely not a generic's bracket, a pointer or a sign.
_TOKEN = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|`[^`]*`|'(?:\\.|[^'\\\n])*'"""
    r"|\d+\.\d+|\w+|(?<=\S )[-+*/%<>=!&|]+(?=\s)|[=!]==?|&&|\+\+|--"
)


def token_edits(path: str, text: Text, lines: Container[int]) -> Iterator[tuple[int, Edit, str]]:
    """The line, the edit and the template of each swap on `lines`. An edit's fit includes its prior."""
    for token in _TOKEN.finditer(text.text) if path.endswith(SUFFIXES) else ():
        if (line := text.line_at(token.start())) in lines:
            others = _OTHERS.get(token[0], [])
            if re.fullmatch("0|[1-9][0-9]{0,17}", token[0]):
                others = [(str(n), 0.3, "number") for n in (int(token[0]) + 1, int(token[0]) - 1) if n >= 0]
            yield from ((line, Edit(*token.span(), new, fit), template) for new, fit, template in others)

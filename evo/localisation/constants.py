"""Suspicion for what runs at import and in no test: constants, tables and default arguments."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

from evo.core.candidate import Files
from evo.core.report import Line
from evo.edits import function_at, functions, split_lines

_DEFINITION = re.compile(r"\s*(?:(?:async )?def (\w+)\(|(\w+)\s*(?::[^=]+)?=(?!=))")
_QUOTED = re.compile(r"""(?=(['"])([^'"\s]{2,40})\1)""")
_LONGEST_STATEMENT = 40


def definitions(
    files: Files, at_import: Collection[Line], weights: Mapping[Line, float]
) -> dict[Line, float]:
    """A definition inherits from the weighted lines that name it, and hands on to those that it names."""
    texts = {path: split_lines(files[path]) for path in {line.path for line in (*at_import, *weights)}}

    def text(line: Line) -> str:
        return "".join(texts[line.path][line.number - 1 : line.number])

    defined = [(line, match) for line in sorted(at_import) if (match := _DEFINITION.match(text(line)))]
    # Many methods share a name, and only the defaults of one that ran can be at fault.
    defined = [(line, match) for line, match in defined if match[2] or _ran(files, line, weights)]
    found: dict[Line, float] = {}
    for users in (weights, found):
        named: dict[str, float] = {}
        for line, weight in sorted(users.items(), key=lambda item: item[1]):
            named |= dict.fromkeys(re.findall(r"\w+", text(line)), weight)
        for line, match in defined:
            if weight := named.get(match[1] or match[2], 0.0):
                for each in _statement(line, texts[line.path]):
                    if match[2] or "=" in text(each):
                        found.setdefault(each, 0.85 * weight)
    return found


def _ran(files: Files, header: Line, lines: Collection[Line]) -> bool:
    function = function_at(header.path, files[header.path], header.number)
    return function is not None and any(Line(header.path, number) in lines for number in function.lines)


def entries(files: Files, paths: Collection[str], test: str) -> list[Line]:
    """The lines outside any function that quote something which the text of a `test` holds as well."""
    tokens = {token.lower() for token in re.findall(r"\w+|[^\w\s'\"]+", test)}
    return [
        Line(path, number)
        for path in sorted(paths)
        for number, quoted in _quoted(path, files[path])
        if quoted in tokens
    ]


@lru_cache(maxsize=1024)
def _quoted(path: str, text: str) -> tuple[tuple[int, str], ...]:
    inside = {number for each in functions(path, text) for number in each.lines}
    outside = ((number, line) for number, line in enumerate(split_lines(text), 1) if number not in inside)
    return tuple((number, match[2].lower()) for number, line in outside if (match := _QUOTED.search(line)))


def _statement(first: Line, lines: list[str]) -> Iterator[Line]:
    """The lines from `first` to the end of its statement."""
    depth = quotes = 0
    for number, text in enumerate(lines[first.number - 1 :][:_LONGEST_STATEMENT], first.number):
        yield Line(first.path, number)
        depth += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
        quotes += text.count('"""') + text.count("'''")
        if depth <= 0 and quotes % 2 == 0 and not text.rstrip().endswith("\\"):
            return

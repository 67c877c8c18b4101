"""What a failure says about its cure."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evo.core.candidate import Files
from evo.core.report import Failure, Line
from evo.edits import split_lines
from evo.mutations.kinds import last_name
from evo.mutations.source import parsed

MAX_MESSAGE = 4000
_AWAITING = ("raises", "assertRaises")
_NUMBER = r"-?\d{1,15}(?:\.\d+)?"
_STRING = r"'[^'\n]*'|\"[^\"\n]*\""


class Expected(NamedTuple):
    """An exception that a test waits for, and a text that the test would accept from it."""

    name: str
    text: str


@dataclass(frozen=True)
class Clues:
    """The failures of one candidate, the one in focus first."""

    files: Files
    failures: Sequence[Failure]

    @cached_property
    def message(self) -> str:
        """The message of the failure in focus."""
        return self.failures[0].message[:MAX_MESSAGE] if self.failures else ""

    @cached_property
    def words(self) -> frozenset[str]:
        """The words of the message."""
        return frozenset(re.findall(r"[A-Za-z_]\w{2,}", self.message))

    @cached_property
    def errors(self) -> list[str]:
        """The exceptions that the message names."""
        return list(dict.fromkeys(re.findall(r"\b([A-Z]\w*Error|StopIteration)\b", self.message)))

    @cached_property
    def missing(self) -> list[str]:
        """The names, attributes, keywords and keys that were asked for and not found."""
        lead = r"(?:\bname|no attribute|local variable|keyword argument|KeyError:)"
        return re.findall(rf"{lead} '([^'\n]+)'", self.message)

    @cached_property
    def numbers(self) -> list[tuple[float, float]]:
        """The numbers that should have been equal, each pair both ways round."""
        pairs = re.findall(rf"(?<![\w.])({_NUMBER}) [=!]= ({_NUMBER})(?![\w.])", self.message)
        return [(float(a), float(b)) for pair in pairs for a, b in (pair, pair[::-1]) if float(a) != float(b)]

    @cached_property
    def strings(self) -> list[tuple[str, str]]:
        """The strings that should have been equal, as they are written, each pair both ways round."""
        pairs = [(a[1:-1], b[1:-1]) for a, b in re.findall(rf"({_STRING}) [=!]= ({_STRING})", self.message)]
        return [(a, b) for pair in pairs for a, b in (pair, pair[::-1]) if a != b]

    @cached_property
    def quoted(self) -> list[str]:
        """The short strings of the message, and of the test's line that failed."""
        frames = self.failures[0].frames[:1] if self.failures else ()
        lines = [line for path, at in frames for line in split_lines(self.files.get(path, ""))[at - 1 : at]]
        found = re.findall(_STRING, "\n".join([self.message, *lines]))
        return list(dict.fromkeys(text[1:-1] for text in found if 2 < len(text) < 80))

    @cached_property
    def signs(self) -> frozenset[str]:
        """The exceptions, and the ways in which compared values nearly agree: what a template may cure."""
        found = {
            "off by one": any(abs(a - b) == 1 for a, b in self.numbers),
            "sign": any(a == -b for a, b in self.numbers),
            "rounding": any(abs(a - b) < 1 for a, b in self.numbers),
            "spelling": any(a.strip().lower() == b.strip().lower() for a, b in self.strings),
            "truth": bool(re.search(r"assert (not )?(True|False)\b", self.message)),
            "None": bool(re.search(r"NoneType|assert None\b", self.message)),
            "arity": bool(re.search(r"positional argument|(?:expected|takes) [\w ]+ argument", self.message)),
            "operand": "operand type" in self.message,
            "not raised": bool(self._awaited(self.failures[:1])),
        }
        return frozenset([*self.errors, *(sign for sign, shown in found.items() if shown)])

    @cached_property
    def expected(self) -> list[Expected]:
        """The exceptions that the failing tests wait for."""
        return self._awaited(self.failures[:4])

    def _awaited(self, failures: Sequence[Failure]) -> list[Expected]:
        found: list[Expected] = []
        for failure in failures:
            written = [each for frame in failure.frames[:3] for each in self._awaited_at(frame)]
            told = re.findall(r"DID NOT RAISE (?:<class ')?(?:\w+\.)*(\w+)", failure.message)
            found += written + [Expected(name, "") for name in told if name not in dict(written)]
        return list(dict.fromkeys(found))

    def _awaited_at(self, frame: Line) -> Iterator[Expected]:
        text = self.files.get(frame.path, "") if frame.path.endswith(".py") else ""
        if "raises(" not in text and "assertRaises" not in text:
            return
        around = parsed(text).around(frame.number)
        for statement in around:
            calls = [item.context_expr for item in getattr(statement, "items", ())]
            for call in [*calls, getattr(statement, "value", None)]:
                if isinstance(call, ast.Call) and call.args and last_name(call).startswith(_AWAITING):
                    for error in getattr(call.args[0], "elts", call.args[:1]):
                        yield Expected(last_name(error), _awaited_text(call, around[-2:][0]))


def _awaited_text(call: ast.Call, test: ast.stmt) -> str:
    patterns = [keyword.value for keyword in call.keywords if keyword.arg == "match"]
    match patterns + (call.args[1:2] if last_name(call).endswith("Regex") else []):
        case [ast.Constant(value=str(pattern))]:
            return _example(pattern)
        case [ast.Call(args=[ast.Constant(value=str(escaped))])]:
            return escaped
    for node in ast.walk(test):
        match node:
            case ast.Compare(ast.Constant(str(text)), _, [other]) | ast.Compare(
                other, _, [ast.Constant(str(text))]
            ):
                if node.lineno > call.lineno and ast.unparse(other).startswith("str("):
                    return text
    return ""


def _example(pattern: str) -> str:
    """A text that an everyday regular expression matches."""
    steps = [
        (r"\(\?[a-z]+\)|^\^|(?<!\\)\$$|\\b", ""),
        (r"(?<!\\)\((?:\?:)?([^|()]*)[^()]*(?<!\\)\)\??", r"\1"),
        (r"(?<!\\)\|.*", ""),
        (r"(?<!\\)\[(\w)[^]]*\]", r"\1"),
        (r"(?<!\\)\.[*+]\??|\\s[*+]?", " "),
        (r"(?<!\\)[*+?]", ""),
        (r"\\(\W)", r"\1"),
    ]
    for old, new in steps:
        pattern = re.sub(old, new, pattern)
    return pattern

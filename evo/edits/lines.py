"""Lines of text: as they are stored, and as a model reads and writes them."""

import io
import re
from collections.abc import Iterable

from evo.core.candidate import printable

BOM = "\ufeff"
UNKNOWN = "\ufffd"
_ILLEGIBLE = re.compile("[\0\ud800-\udfff]")


def split_lines(text: str) -> list[str]:
    """The lines of `text`, with their ends. Unlike `str.splitlines`, only a line feed ends a line."""
    return io.StringIO(text, newline="\n").readlines()


def legible(text: str) -> str:
    """`text` with U+FFFD for each NUL and lone surrogate, which files, logs and providers may refuse."""
    return _ILLEGIBLE.sub(UNKNOWN, text)


def bare_lines(text: str) -> list[str]:
    """The legible lines of `text`, without line ends and byte-order marks."""
    return [line.rstrip("\r\n").removeprefix(BOM) for line in split_lines(legible(text))]


def shown_lines(text: str) -> list[str]:
    """The lines of a file as a model would copy them from a prompt."""
    return bare_lines(printable(text))


def indent_of(line: str) -> str:
    """The spaces and tabs that `line` starts with."""
    return line[: len(line) - len(line.lstrip(" \t"))]


def words_in(lines: Iterable[str]) -> set[str]:
    """The names, keywords and numbers of `lines`."""
    return set(re.findall(r"\w+", "\n".join(lines)))

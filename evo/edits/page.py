"""A file as a model sees it, with the way back to its bytes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from evo.core.candidate import printable
from evo.edits.lines import BOM, UNKNOWN, legible, shown_lines, split_lines
from evo.edits.splices import Splice, spliced

_WORD = re.compile(f"[\\w\0\udc80-\udcff{UNKNOWN}]+")
_ENOUGH_PLACES = 5


class Page:
    """`lines` hides line ends, a byte-order mark and undecodable bytes; `edited` puts them back."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = shown_lines(text.removeprefix(BOM))
        self._views: dict[tuple[Callable[[str], str], bool], tuple[Sequence[int], str]] = {}

    def find(
        self, wanted: Sequence[str], clean: Callable[[str], str] = str, *, blanks: bool = True
    ) -> list[Sequence[int]]:
        """The rows of the first few runs of whole lines that equal `wanted`, once both are `clean`.

        Without `blanks`, blank lines count on neither side.
        """
        if (clean, blanks) not in self._views:
            self._views[clean, blanks] = _view(self.lines, clean, blanks)
        rows, haystack = self._views[clean, blanks]
        wanted_rows, needle = _view(wanted, clean, blanks)
        places: list[Sequence[int]] = []
        offset = -1
        while len(places) < _ENOUGH_PLACES and (offset := haystack.find(needle, offset + 1)) >= 0:
            first = haystack.count("\n", 0, offset)
            places.append(rows[first : first + len(wanted_rows)])
        return places

    def edited(self, splices: Iterable[Splice]) -> str:
        """The file's text after `splices` of `lines`. New lines end as the lines in their place did."""
        text = "".join(spliced(self._stored, map(self._as_stored, splices)))
        if self.lines and not self.text.endswith("\n"):
            text = text.removesuffix(_ending(text))
        return BOM + text if self.text.startswith(BOM) else text

    @cached_property
    def _stored(self) -> list[str]:
        """The real lines, with an end lent to the last one if it has none."""
        lines = split_lines(self.text.removeprefix(BOM))
        if lines and not lines[-1].endswith("\n"):
            lines[-1] += "\r\n" if lines[-1].endswith("\r") else _ending(lines[0])
        return lines

    def _as_stored(self, splice: Splice) -> Splice:
        start, end, lines = splice
        ending = _ending(self._stored[min(start, len(self._stored) - 1)]) if self._stored else "\n"
        text = "".join(line + ending for line in lines)
        if UNKNOWN in text:
            text = _with_bytes(text, "".join(self._stored[start:end]))
        return Splice(start, end, (text,))


def _view(lines: Sequence[str], clean: Callable[[str], str], blanks: bool) -> tuple[Sequence[int], str]:
    """The rows that count, joined so that `str.find` matches whole lines in linear time."""
    rows = range(len(lines)) if blanks else [row for row, line in enumerate(lines) if line.strip()]
    return rows, "\n".join(["", *(clean(lines[row]) for row in rows), ""])


def _ending(line: str) -> str:
    return "\r\n" if line.endswith("\r\n") else "\n"


def _with_bytes(new: str, old: str) -> str:
    """`new`, where each word that shows U+FFFD has the bytes again that it had in `old`."""
    originals = defaultdict(list)
    for word in reversed(_WORD.findall(old)):
        originals[legible(printable(word))].append(word)

    def restore(word: re.Match[str]) -> str:
        left = originals.get(word[0], [word[0]])
        return str(left.pop() if len(left) > 1 else left[0])

    return _WORD.sub(restore, new)

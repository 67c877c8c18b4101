"""How two texts differ, word by word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from markupsafe import Markup

from evo.analysis.document import Paragraph, to_markdown

Side = Literal["both", "a", "b"]

_WORD = re.compile(r"\S+\s*")
_MOST_WORDS = 2000
"""Past this, difflib may pass over common words, or it could take minutes."""
_MARKDOWN = {"both": "{}", "a": "~~{}~~", "b": "**{}**"}
_HTML = {
    "both": Markup("{}"),
    "a": Markup('<del style="background: #ffd7d5">{}</del>'),
    "b": Markup('<ins style="background: #c8f0d0">{}</ins>'),
}


@dataclass(frozen=True)
class Difference:
    """Two texts as one."""

    pieces: tuple[tuple[Side, str], ...]
    """Runs of words, each with the side that has it."""
    alike: float
    """The share of all words that match."""

    @classmethod
    def of(cls, a: str, b: str) -> "Difference":
        """Spaces and line breaks make no difference."""
        old, new = (_WORD.findall(f"{text} ") for text in (a, b))
        matcher = SequenceMatcher(None, a.split(), b.split(), autojunk=max(len(old), len(new)) > _MOST_WORDS)
        pieces: list[tuple[Side, str]] = []
        for tag, old_start, old_end, start, end in matcher.get_opcodes():
            before, after = "".join(old[old_start:old_end]), "".join(new[start:end])
            pieces += [("both", after)] if tag == "equal" else [("a", before), ("b", after)]
        return cls(tuple(each for each in pieces if each[1]), matcher.ratio())

    def to_markdown(self) -> str:
        """A's words struck out and B's in bold, a paragraph for each line."""
        marked = (
            _MARKDOWN[side].format(to_markdown([Paragraph(line)]).strip())
            + ("\n\n" if "\n" in space else " ")
            for side, line, space in self._lines()
        )
        return "".join(marked).strip()

    def to_html(self) -> Markup:
        """The same, for a `pre` element."""
        marked = Markup().join(_HTML[side].format(line) + space for side, line, space in self._lines())
        return Markup('<span style="white-space: pre-wrap">{}</span>').format(marked)

    def _lines(self) -> Iterator[tuple[Side, str, str]]:
        """No mark may span a line break, or end in a space."""
        for side, text in self.pieces:
            for line, space in re.findall(r"(\S(?:[^\n]*\S)?)(\s*)", text):
                yield side, line, space

"""A file as characters and tokens, in any language, and the edits that are made to it."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from evo.edits import split_lines

TOKEN = re.compile(r"""#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|[-+*/%&|^<>=!]+|[^\s\0]""")


@dataclass(frozen=True)
class Mutation:
    """New text for the whole lines `start` to `end` of a file, inclusive and counted from 1."""

    path: str
    start: int
    end: int
    lines: tuple[str, ...]
    """Without line ends. None at all is a deletion."""
    template: str

    def applied(self, text: str) -> str:
        """The file's `text` with this change, in the line ends that it has there."""
        lines = split_lines(text)
        ending = "\r\n" if "".join(lines[: self.end][-2:]).count("\r\n") else "\n"
        lines[self.start - 1 : self.end] = [line + ending for line in self.lines]
        return "".join(lines) if text.endswith("\n") else "".join(lines).removesuffix(ending)

    def identity(self, text: str) -> int:
        """A hash of the change and the `text` around it, but not of its line number, which edits shift."""
        lines = split_lines(text)[: self.end + 1]
        context = "".join(lines[max(0, self.start - 2) :])
        return hash((self.path, context, "".join(lines).count(context), self.lines))


class Edit(NamedTuple):
    """New text for the characters from `start` up to `end`."""

    start: int
    end: int
    text: str
    fit: float = 1.0
    """How likely this edit is, beside the others that its template makes at the same place."""


def tokens(code: str) -> list[str]:
    """The words, strings and signs of `code`, without comments."""
    return [token for token in TOKEN.findall(code) if token[0] != "#"]


def trigrams(words: list[str]) -> list[tuple[str, str, str]]:
    """Each run of three tokens."""
    return list(zip(words, words[1:], words[2:], strict=False))


class Text:
    """A file's text, with every line ended by a line feed alone."""

    def __init__(self, text: str) -> None:
        self.lines = [line.removesuffix("\n").removesuffix("\r") for line in split_lines(text)]
        self.text = "".join(f"{line}\n" for line in self.lines)
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def tokens(self) -> list[str]:
        """The tokens of the whole file."""
        return tokens(self.text)

    @cached_property
    def phrases(self) -> Counter[tuple[str, str, str]]:
        """How often the file says each run of three tokens."""
        return Counter(trigrams(self.tokens))

    def line_at(self, offset: int) -> int:
        """The number of the line that holds a character."""
        return min(bisect_right(self.starts, offset), len(self.lines))

    def edited(self, edit: Edit, first: int, last: int) -> str:
        """The lines `first` to `last`, with an edit made inside them."""
        return (
            self.text[self.starts[first - 1] : edit.start]
            + edit.text
            + self.text[edit.end : self.starts[last]]
        )

    def mutation(self, path: str, edit: Edit, template: str) -> Mutation:
        """An edit as a change to the fewest whole lines."""
        first, last = self.line_at(edit.start), self.line_at(edit.end)
        new = self.edited(edit, first, last).split("\n")[:-1]
        while first < last and new and new[-1] == self.lines[last - 1]:
            last, new = last - 1, new[:-1]
        while first < last and new and new[0] == self.lines[first - 1]:
            first, new = first + 1, new[1:]
        return Mutation(path, first, last, tuple(new), template)

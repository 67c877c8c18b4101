"""Documents, cut into passages that a small embedding model can take in whole."""

import io
import logging
import re
import textwrap
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from evo.journal.knowledge import Passage
from evo.knowledge.documents import PROSE
from evo.prompts.templating import blanked

log = logging.getLogger(__name__)

CHARACTERS = 800
"""About 200 tokens of prose. Small embedding models read 256."""
_SHORTEST_SECTION = 80
_TITLE = re.compile(r"#{1,6} +(\S.*)")
_UNDERLINE = re.compile(r"([=~^*-])\1{2,}")


class Piece(NamedTuple):
    """A passage, and the text that is embedded for it: its own, under the headings that it belongs to."""

    passage: Passage
    meaning: str


class _Line(NamedTuple):
    number: int
    text: str


def split(path: str, data: bytes) -> Iterator[Piece]:
    """The passages of one document, with whatever looks like a key blanked out."""
    suffix = PurePath(path).suffix.lower()
    pages = _pages(path, data) if suffix == ".pdf" else {None: data.decode("utf-8-sig", "replace")}
    shown = "".join(each if each.isprintable() else "\ufffd" for each in path)
    for page, text in pages.items():
        lines = blanked(re.sub(r"\r\n?", "\n", text), keep_lines=True).split("\n")
        for above, group in _groups(lines, titled=suffix in PROSE):
            body = "\n".join(line.text for line in group)
            passage = Passage(shown, group[0].number, group[-1].number, body, page)
            yield Piece(passage, "\n".join([*above, body]))


def _pages(path: str, data: bytes) -> dict[int | None, str]:
    import pypdf

    try:
        texts = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except Exception as error:  # A damaged file can raise nearly anything.
        log.warning("knowledge: %s is left out, as it cannot be read: %s", path, error)
        return {}
    if not "".join(texts).strip():
        log.warning("knowledge: %s is left out, as it holds no text. A scan needs OCR first.", path)
    return {number: text.encode(errors="replace").decode() for number, text in enumerate(texts, 1)}


def _groups(lines: list[str], *, titled: bool) -> Iterator[tuple[list[str], list[_Line]]]:
    """Whole paragraphs, with the first and the latest heading before them. A heading starts a new group."""
    headings: list[str] = []
    above: list[str] = []
    group: list[_Line] = []
    for heading, paragraph in _paragraphs(lines, titled):
        if group and (
            _size([*group, *paragraph]) > CHARACTERS or (heading and _size(group) > _SHORTEST_SECTION)
        ):
            yield above, group
            group = []
        if group:
            group += [_Line(number, "") for number in range(group[-1].number + 1, paragraph[0].number)]
        else:
            above = headings[:1] if heading else headings
        group += paragraph
        headings = [*headings[:1], heading[:100]] if heading else headings
    if group:
        yield above, group


def _paragraphs(lines: list[str], titled: bool) -> Iterator[tuple[str | None, list[_Line]]]:
    """Runs of lines that fit in a passage, each with the heading that it opens with, if any."""
    paragraph: list[_Line] = []
    heading, fenced = None, False
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        line = line.rstrip()
        fenced ^= line.startswith("```")
        title = _title(line, following) if titled and not fenced else None
        for text in textwrap.wrap(line, CHARACTERS) if len(line) > CHARACTERS else [line]:
            if paragraph and (title or not text or _size(paragraph) + len(text) > CHARACTERS):
                yield heading, paragraph
                heading, paragraph = None, []
            heading, title = title or heading, None
            paragraph += [_Line(number, text)] if text else []
    if paragraph:
        yield heading, paragraph


def _title(line: str, following: str) -> str | None:
    if marked := _TITLE.fullmatch(line):
        return marked[1]
    return line.strip() if _UNDERLINE.fullmatch(following.rstrip()) and re.search(r"\w", line) else None


def _size(lines: list[_Line]) -> int:
    """Their characters, with the ends of the blank lines between them."""
    return sum(len(line.text) for line in lines) + lines[-1].number - lines[0].number + 1

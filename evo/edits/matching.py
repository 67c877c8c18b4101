"""Finding a block's SEARCH in a file, and fitting its REPLACE to that place."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evo.core.errors import RefusedEditError
from evo.edits.blocks import FENCE, Block
from evo.edits.lines import indent_of
from evo.edits.page import Page
from evo.edits.splices import Splice, differences

_LOOSENESS = ((str, True), (str.rstrip, True), (str.strip, True), (str.rstrip, False), (str.strip, False))
"""How lines are cleaned, and whether blank ones count. The strictest way that matches at all decides."""

_NUMBERED = re.compile(r"(?P<margin>[\s>]*+)L?\d++(?P<mark>\s*+[:|│→]|[.)\t ]|$)")


@dataclass(frozen=True)
class Match:
    """A reading of a block, and the rows of each place where its SEARCH stands."""

    search: Sequence[str]
    replace: Sequence[str]
    places: Sequence[Sequence[int]]


def locate(block: Block, page: Page) -> Match | None:
    """Where `block` applies. Of several rows of `=`, the divider is the last whose SEARCH still matches."""

    def split_at(row: int) -> Match | None:
        return _find(block.body[:row], block.body[row + 1 :], page)

    later = block.dividers[1:]
    row = block.dividers[bisect_left(later, True, key=lambda row: split_at(row) is None)]
    match = split_at(row)
    if match and row != block.dividers[-1]:
        below = match.places[0][-1] + 1
        if page.lines[below : below + 1] == [block.body[row]]:
            return None  # That row is the file's own, so SEARCH goes on, and goes wrong further down.
    return match


def may_occur(block: Block, text: str) -> bool:
    """A quick test that spares most files a real search."""
    lines = [line for line in block.body[: block.dividers[0]] if not FENCE.fullmatch(line)]
    return max(re.findall("[a-z_]+", " ".join(lines[:5])), key=len, default="") in text


def splices_for(match: Match, page: Page) -> list[Splice]:
    """The changes at the first place of `match`. Lines that SEARCH and REPLACE share are left alone."""
    place = iter(match.places[0])
    has_blanks = len(match.places[0]) == len(match.search)
    rows = [next(place) if has_blanks or line.strip() else None for line in match.search]
    found = ["" if row is None else page.lines[row] for row in rows]
    search, replace = _reindented(match.search, match.replace, found)
    splices = []
    for start, end, lines in differences(search, replace):
        if changed := [row for row in rows[start:end] if row is not None]:
            splices.append(Splice(changed[0], changed[-1] + 1, lines))
        elif lines:
            above = rows[start - 1] if start else None
            below = (rows[index] for index in range(end, len(rows)) if rows[index] is not None)
            row = above + 1 if above is not None else next(below, None)
            row = match.places[0][-1] + 1 if row is None else row
            splices.append(Splice(row, row, lines))
    return splices


def _find(search: Sequence[str], replace: Sequence[str], page: Page) -> Match | None:
    for old, new in _readings(search, replace):
        for clean, blanks in _LOOSENESS:
            if any(map(str.strip, old)) and (places := page.find(old, clean, blanks=blanks)):
                return Match(old, new, places)
    return None


def _readings(search: Sequence[str], replace: Sequence[str]) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """The block as written, then without what models add to its lines: fences, numbers, a diff's signs."""
    yield search, replace
    if (inner := _unfenced(search)) != search:
        search, replace = inner, _unfenced(replace)
        yield search, replace
    written = [line for line in search if line.strip()]
    numbers = [number for line in written if (number := _NUMBERED.match(line))]
    if written and len(numbers) == len(written):
        prefix = _numbering(numbers)
        yield [prefix.sub("", line) for line in search], [prefix.sub("", line) for line in replace]
    if all(line[:1] in "- " for line in search) and all(line[:1] in "+ " for line in replace):
        yield [line[1:] for line in search], [line[1:] for line in replace]


def _numbering(numbers: Sequence[re.Match[str]]) -> re.Pattern[str]:
    """The pattern of line numbers that are written like `numbers`. A number further right is code."""
    margin = 1 + max(len(number["margin"]) for number in numbers)
    mark = max(number["mark"].strip(" ") for number in numbers) or " "
    is_spaced = mark != " " and all(number.string[number.end() :][:1] in " " for number in numbers)
    gap = " ?" if is_spaced else ""
    return re.compile(rf"^[\s>]{{0,{margin}}}L?\d++(?: *?{re.escape(mark)}{gap}|$)")


def _unfenced(lines: Sequence[str]) -> Sequence[str]:
    is_fenced = len(lines) > 1 and FENCE.fullmatch(lines[0]) and FENCE.fullmatch(lines[-1])
    return lines[1:-1] if is_fenced else lines


def _reindented(
    search: Sequence[str], replace: Sequence[str], found: Sequence[str]
) -> tuple[Sequence[str], Sequence[str]]:
    """SEARCH and REPLACE, indented as the `found` lines of the file are."""
    pairs = [
        (indent_of(old), indent_of(real)) for old, real in zip(search, found, strict=True) if old.strip()
    ]
    if all(old == real for old, real in pairs):
        return search, replace
    search = [indent_of(real) + old.lstrip(" \t") for old, real in zip(search, found, strict=True)]
    search = [line if line.strip() else "" for line in search]
    replace = [line if line.strip() else "" for line in replace]
    indents = [indent_of(line) for line in replace if line]
    old, real = pairs[0]
    margin = min((real for _, real in pairs), key=len)
    if not indents or (indents[0] == real != old and all(indent.startswith(margin) for indent in indents)):
        return search, replace
    if shifted := _shifted(replace, pairs):
        return search, shifted
    if not old and all(old == real for old, real in pairs[1:]):  # Only the first line lost its indentation.
        return search, [real + replace[0].lstrip(), *replace[1:]]
    raise RefusedEditError("Its indentation does not fit the file. Copy the lines exactly as they are.")


def _shifted(lines: Sequence[str], pairs: Sequence[tuple[str, str]]) -> list[str] | None:
    """`lines` moved by the one shift that takes each indentation in `pairs` to its partner, if any does."""
    tabs = any("\t" in real for _, real in pairs)
    written = {*map(indent_of, lines), *(indent for pair in pairs for indent in pair)}
    for tab in sorted((4, 2, 8, 3), key=lambda tab: any(indent.count(" ") % tab for indent in written)):
        shift, *others = {len(real.expandtabs(tab)) - len(old.expandtabs(tab)) for old, real in pairs}
        widths = [len(indent_of(line).expandtabs(tab)) + shift if line else 0 for line in lines]
        if not others and min(widths) >= 0:
            indents = (
                "\t" * (width // tab) + " " * (width % tab) if tabs else " " * width for width in widths
            )
            return [indent + line.lstrip(" \t") for indent, line in zip(indents, lines, strict=True)]
    return None

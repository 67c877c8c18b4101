"""Reading a reply: what is thought, what is fenced code, and what is a SEARCH/REPLACE block."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from evo.core.errors import RefusedEditError
from evo.edits.lines import bare_lines, indent_of

MAX_REPLY = 1_000_000
"""Characters in a reply."""
MAX_BLOCKS = 200
WIDE = 20
"""From this width on, a block's markers must be equally wide, so that it can hold narrower ones as text."""

FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)([^`]*)")
_OPENER = re.compile(r"\s*+(<{3,}+|-{5,}+) *+(?:SEARCH|ORIGINAL)\b[>:]?(.*)", re.IGNORECASE)
_DIVIDER = re.compile(r"\s*+(={3,}+)(?: *+REPLACE)?\s*", re.IGNORECASE)
_CLOSER = re.compile(r"\s*+(>{4,}+|\+{5,}+|>>>(?= ?REPLACE)) *+(?i:REPLACE|UPDATED)[\s`]*|\s*+(>{7})\s*")
_TAG = "(?:think|thinking|thought|reasoning)>"
_THOUGHT = re.compile(rf"\s*+<{_TAG}", re.IGNORECASE)
_THOUGHT_END = re.compile(f"</{_TAG}", re.IGNORECASE)
_OLD, _NEW = "the lines as they are", "the lines as they should be"
_FORMAT = (
    "Write the file's path, a line `<<<<<<< SEARCH`, the file's own lines, a line `=======`, "
    "the new lines, and a line `>>>>>>> REPLACE`."
)


@dataclass(frozen=True)
class Block:
    """One SEARCH/REPLACE block. Only the file can tell which of several `dividers` is the real one."""

    lead: tuple[str, ...]
    """The lines since the previous block that may name the file, the nearest first."""
    body: tuple[str, ...]
    dividers: tuple[int, ...]

    @property
    def creates(self) -> bool:
        """Whether its SEARCH is empty."""
        return not "".join(self.body[: self.dividers[0]]).strip()


def answer(reply: str) -> list[str]:
    """The bare lines of `reply` outside its thinking tags. A thought that never ends runs to the end."""
    if len(reply) > MAX_REPLY:
        raise RefusedEditError(f"The reply is over {MAX_REPLY:,} characters long. Make a smaller change.")
    kept: list[str] = []
    thinking, width = False, 0
    for line in bare_lines(reply):
        thinking = thinking or (not width and bool(_THOUGHT.match(line)))
        before, *after = _THOUGHT_END.split(line)
        # Some chat templates open the thought themselves, so that the reply only closes it.
        if after and (thinking or not (width or (before.strip() and after[-1].strip()))):
            kept, line, thinking = kept if thinking else [], after[-1], False
        if not thinking:
            kept.append(line)
            if not width and (opener := _OPENER.fullmatch(line)):
                width = len(opener[1])
            elif _marks(_CLOSER, line, width):
                width = 0
    return kept


def fenced(lines: Sequence[str]) -> Iterator[tuple[list[str], bool]]:
    """The lines inside each code fence, and whether that fence was closed."""
    rest = iter(lines)
    for line in rest:
        if opening := FENCE.fullmatch(line):
            margin, code, closed = indent_of(line), [], False
            for inner in rest:
                if closed := inner.strip().startswith(opening[1]) and len(indent_of(inner)) < len(margin) + 4:
                    break
                code.append(inner)
            yield _without_margin(code, margin), closed


def read_blocks(reply: str) -> list[Block]:
    """The blocks of `reply`. Raises `RefusedEditError` if there is none, or if one is broken."""
    blocks: list[Block] = []
    lead: list[str] = []
    echoed = False
    rest = iter(answer(reply))
    for line in rest:
        if opener := _OPENER.fullmatch(line):
            block = _read_block([*lead, opener[2]], opener, rest)
            lead = []
            if len(opener[1]) < WIDE and _OLD in map(str.strip, block.body):
                echoed = True
            else:
                blocks.append(block)
        elif (closer := _CLOSER.fullmatch(line)) and closer[1]:
            raise RefusedEditError(f"A block has no `<<<<<<< SEARCH` line. {_FORMAT}")
        else:
            lead.append(line)
        if len(blocks) > MAX_BLOCKS:
            raise RefusedEditError(f"The reply has over {MAX_BLOCKS} blocks. Make a smaller change.")
    if not blocks:
        cause = "only repeats the format's placeholder" if echoed else "holds no block outside its thinking"
        raise RefusedEditError(f"The reply {cause}. {_FORMAT}")
    return blocks


def _read_block(lead: Sequence[str], opener: re.Match[str], rest: Iterator[str]) -> Block:
    width = len(opener[1])
    body = []
    for line in takewhile(lambda line: not _marks(_OPENER, line, width), rest):
        if _marks(_CLOSER, line, width):
            break
        body.append(line)
    else:
        raise RefusedEditError(f"A block is cut off before its `>>>>>>> REPLACE` line. {_FORMAT}")
    dividers = tuple(row for row, line in enumerate(body) if _marks(_DIVIDER, line, width))
    if not dividers:
        raise RefusedEditError(f"A block has no `=======` line. {_FORMAT}")
    if width < WIDE and _NEW in map(str.strip, body) and _OLD not in map(str.strip, body):
        raise RefusedEditError("A REPLACE only repeats the format's placeholder. Write the new lines there.")
    nearest = [line.strip() for line in reversed(lead) if line.strip()]
    return Block(tuple(nearest), tuple(_without_margin(body, indent_of(opener[0]))), dividers)


def _marks(marker: re.Pattern[str], line: str, width: int) -> bool:
    """Whether `line` is such a marker, inside a block whose first marker is `width` wide."""
    found = marker.fullmatch(line)
    return found is not None and (width < WIDE or len(found[1] or "") == width)


def _without_margin(lines: list[str], margin: str) -> list[str]:
    """`lines` without the indentation that they have for standing in a Markdown list."""
    if all(line.startswith(margin) for line in lines if line.strip()):
        return [line.removeprefix(margin) for line in lines]
    return lines

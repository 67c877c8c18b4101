"""The tool `edit`: one text in place of another, by the rules of SEARCH/REPLACE blocks."""

from evo import edits
from evo.core.errors import RefusedEditError
from evo.edits.blocks import WIDE

_WORDS = {
    ", because of block 1 of 1": "",
    "The reply": "That",
    "Its SEARCH": "`old`",
    "SEARCH": "`old`",
    "REPLACE": "`new`",
}
"""From a refused block's words to those of the tool."""


def replaced(path: str, text: str, shown: str, old: str, new: str) -> str | None:
    """The file's `text` after the edit; `None` if that deletes it. The model has seen it as `shown`."""
    try:
        return _by_lines(path, text, old, new)
    except RefusedEditError:
        if not (whole_lines := _widened(shown, old, new)):
            raise
        return _by_lines(path, text, *whole_lines)


def _by_lines(path: str, text: str, old: str, new: str) -> str | None:
    """The edit as a SEARCH/REPLACE block, with markers so wide that no text is taken for one."""
    if not old.strip() and text.strip():
        raise RefusedEditError("`old` is empty. Copy into it the lines to change, or one beside the place.")
    width = WIDE + max(map(len, f"{old}\n{new}".split("\n")))
    search, replace = (each if each.endswith("\n") or not each else f"{each}\n" for each in (old, new))
    block = f"`{path}`\n{'<' * width} SEARCH\n{search}{'=' * width}\n{replace}{'>' * width} REPLACE\n"
    try:
        return edits.apply_reply(block, {path: text}, shown=[path])[path]
    except RefusedEditError as refusal:
        reason, newline, lines = str(refusal).partition("\n")
        for theirs, ours in _WORDS.items():
            reason = reason.replace(theirs, ours)
        raise RefusedEditError(reason + newline + lines) from None


def _widened(text: str, old: str, new: str) -> tuple[str, str] | None:
    """Whole lines for an `old` that begins or ends within one, if it stands in a single place."""
    if not old.strip() or (start := text.find(old)) < 0 or text.rfind(old) != start:
        return None
    before, after = text[:start].rpartition("\n")[2], text[start + len(old) :].partition("\n")[0]
    return before + old + after, before + new + after

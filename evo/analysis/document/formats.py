"""Markdown, CSV and JSON. In each, text from users and models stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from evo.analysis.document.blocks import Block, Code, Heading, Notes, Paragraph, Picture, Table
from evo.core.markdown import fenced

_MARKUP = re.compile(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])|^[-+](?=\s|[-+]|$)")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def to_markdown(blocks: Iterable[Block]) -> str:
    """GitHub's Markdown."""
    return "\n\n".join(map(_markdown, blocks)) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_text(text)}"
        case Paragraph(text, strong):
            return f"**{_text(text)}**" if strong else _text(text)
        case Notes(lines):
            return "\n".join(f"- {_text(line)}" for line in lines)
        case Code(text, language):
            return fenced(text, language)
        case Picture(path, caption):
            return f"![{_text(caption)}]({path})"
        case Table():
            rule = ["---:" if each.numeric else "---" for each in block.columns]
            headings = [_text(each.heading) for each in block.columns]
            rows = [headings, rule, *(list(map(_cell, row)) for row in block.cells)]
            return "\n".join([_text(block.full_caption), "", *(f"| {' | '.join(row)} |" for row in rows)])


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _cell(text: str) -> str:
    """An interval at the end of a cell can be no link, and reads better bare."""
    return re.sub(r"\\\[([^\\\[\]]*)\\\]$", r"[\1]", _text(text))


def to_csv(table: Table) -> str:
    """Every row and field. What is unknown is empty, and no text can be taken for a formula."""
    names = list(dict.fromkeys(name for row in table.rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_field, names))
    writer.writerows([_field(row.get(name)) for name in names] for row in table.rows)
    return text.getvalue()


def _field(value: object) -> object:
    if isinstance(value, tuple):
        value = " ".join(value)
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return value if value == value else None


def plain(row: Mapping[str, Any], estimate: str = "") -> dict[str, Any]:
    """A row for JSON: null for what is not finite, and NAME_ci for two limits. Bare ones are `estimate`'s."""
    known = {name: None if isinstance(x, float) and not math.isfinite(x) else x for name, x in row.items()}
    fields: dict[str, Any] = {}
    for name, value in known.items():
        stem, _, last = name.rpartition("_")
        if last == "low":
            of = f"{stem}_rate" if f"{stem}_rate" in known else stem or estimate
            fields[f"{of}_ci"] = [value, known[name.removesuffix("low") + "high"]]
        elif last != "high":
            fields[name] = value
    return fields

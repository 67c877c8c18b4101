"""Putting a definition from a reply into a file: at which indentation, and on which line."""

import ast
import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from evo.edits.definitions import IMPORT, Definition
from evo.edits.lines import indent_of
from evo.edits.outline import first_line

_PREAMBLE = ("#", "//", "/*", "*", "package ")
_EXPORT = re.compile(r"\s*(?:export(?: default)?|pub(?:\(\w+\))?) +")


def fitted(new: Definition, old: Definition) -> list[str]:
    """The lines of `new` in place of `old`, with the decorators, docstring and export that it left out."""
    margin = indent_of(old.lines[old.head])
    lines = indented(new, margin, _step(old))
    originals = {_inside(old.lines[rows], margin): old.lines[rows] for rows in _strings(old)}
    for rows in _strings(new):
        # A prompt that dedents a method dedents the inside of its strings too.
        if kept := originals.get(_inside(new.lines[rows], "")):
            lines[rows] = [*kept[:-1], indent_of(kept[-1]) + new.lines[rows][-1].lstrip(" \t")]
    if (export := _EXPORT.match(old.lines[old.head])) and not _EXPORT.match(lines[new.head]):
        lines[new.head] = export[0] + lines[new.head].lstrip()
    if old.docstring and not new.docstring and new.body is not None:
        row = _above_comments(lines, new.body, blanks=True)
        lines[row:row] = old.lines[old.docstring.start : old.docstring.stop]
    return lines if new.head else [*old.lines[: old.head], *lines]


def indented(new: Definition, margin: str, step: str) -> list[str]:
    """The lines of `new` at `margin`, each level `step` deeper. Strings keep their value, bar docstrings."""
    own_margin, own_step = indent_of(new.lines[new.head]), _step(new)
    lines = list(new.lines)
    for row, line in enumerate(lines):
        if row in new.string_rows and (row not in new.docstring or margin == own_margin):
            continue
        line = line.removeprefix(own_margin)
        if step and own_step and step != own_step:
            indent = indent_of(line)
            line = indent.replace(own_step, step) + line[len(indent) :]
        lines[row] = margin + line if line.strip() else ""
    return lines


def beside(new: Definition, neighbour: Definition, *, top_level: bool) -> list[str]:
    """The lines of `new` in the style of `neighbour`, at its indentation or at none."""
    return indented(new, "" if top_level else indent_of(neighbour.lines[neighbour.head]), _step(neighbour))


def import_row(lines: Sequence[str], tree: ast.Module | None) -> int:
    """The row below a file's first imports, or else below its docstring and opening comments."""
    if tree is None:
        rows = [row + 1 for row, line in enumerate(lines) if IMPORT.fullmatch(line)]
    else:
        documented = ast.get_docstring(tree) is not None
        imports = takewhile(
            lambda node: isinstance(node, ast.Import | ast.ImportFrom), tree.body[documented:]
        )
        rows = [node.end_lineno or 0 for node in (*tree.body[:documented], *imports)]
    if rows:
        return rows[-1]
    opening = len(list(takewhile(lambda line: line.lstrip().startswith(_PREAMBLE), lines)))
    describes_code = opening < len(lines) and lines[opening].strip()
    if describes_code:  # Such comments stay with their code, bar the lines that must come first.
        return sum(bool(re.match("#!|#.*coding[:=]|package ", line)) for line in lines[:2])
    return opening


def top_level_row(lines: Sequence[str], tree: ast.Module, line: int) -> int:
    """The row above the top-level statement that holds `line`, and above its decorators and comments."""
    node = next(node for node in tree.body if line <= (node.end_lineno or 0))
    return max(import_row(lines, tree), _above_comments(lines, first_line(node, lines) - 1, blanks=False))


def module_names(tree: ast.Module) -> set[str]:
    """The names that a module binds outside its functions and classes, and the modules it imports."""
    names = set()
    pending: list[ast.AST] = [tree]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.alias(name=name, asname=alias):
                names |= {alias} if alias else {name, name.partition(".")[0]}
            case ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
            case _:
                pending += ast.iter_child_nodes(node)
    return names


def _step(definition: Definition) -> str:
    """One level of indentation, as the definition has it; empty if it is all on one line."""
    if definition.body is None:
        return ""
    return indent_of(definition.lines[definition.body]).removeprefix(
        indent_of(definition.lines[definition.head])
    )


def _strings(definition: Definition) -> list[slice]:
    runs = groupby(enumerate(sorted(definition.string_rows)), key=lambda pair: pair[1] - pair[0])
    return [slice(rows[0][1], rows[-1][1] + 1) for rows in (list(run) for _, run in runs)]


def _inside(lines: Sequence[str], margin: str) -> tuple[str, ...]:
    """The later lines of a string without `margin`, and without the code after its closing quote."""
    *inner, last = (line.removeprefix(margin) if line.strip() else "" for line in lines)
    return (*inner, re.split("[\"'`]", last)[0])


def _above_comments(lines: Sequence[str], row: int, *, blanks: bool) -> int:
    while row and (lines[row - 1].lstrip().startswith("#") or (blanks and not lines[row - 1].strip())):
        row -= 1
    return row

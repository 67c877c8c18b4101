"""Applying a reply that rewrites a whole function, the form that small models manage best."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from evo.core.candidate import Changes, Files
from evo.core.errors import RefusedEditError
from evo.edits import placement
from evo.edits.blocks import answer, fenced
from evo.edits.definitions import Definition, braced_function, definitions
from evo.edits.equivalence import essence
from evo.edits.lines import indent_of, legible, words_in
from evo.edits.outline import Function, functions
from evo.edits.page import Page
from evo.edits.python import PYTHON, parse_python
from evo.edits.splices import Splice, differences
from evo.edits.syntax import syntax_error
from evo.edits.whole_file import UNCHANGED, VERSIONS, whole_file

_SCAFFOLDING = ("__init__", "constructor", "new", "main")
"""What a model makes up so that its example runs. These are replaced only when they were asked for."""
_MAX_LINES = 10_000


def apply_functions(reply: str, files: Files, *, path: str, line: int) -> Changes:
    """The change that `reply` makes by rewriting the function that holds `line` of `path`.

    Imports, constants and functions that the new code needs come along; examples and tests do not. If `line`
    is in no function, the reply's fenced code replaces the file. Raises `RefusedEditError`, worded for the
    model, if the reply holds no such code or changes nothing.
    """
    lines, page = answer(reply), Page(files.get(path, ""))
    if len(lines) > _MAX_LINES:
        raise RefusedEditError(
            f"The reply has over {_MAX_LINES:,} lines. Write only the code that was asked for."
        )
    holders = [each for each in functions(path, page.text) if line in each.lines]
    text = _Rewrite(path, page, holders).text(lines) if holders else whole_file(path, page, lines)
    if (error := syntax_error(path, text)) and not syntax_error(path, page.text):
        raise RefusedEditError(legible(f"With the new code, {path} has a {error.message}. Correct it."))
    return {path: text}


class _Rewrite:
    """One file, and the functions around the line that the prompt was about, the outermost first."""

    def __init__(self, path: str, page: Page, holders: Sequence[Function]) -> None:
        self.path, self.page, self.holders = path, page, holders
        self.functions = functions(path, page.text)
        self.tree = parse_python(page.text) if path.endswith(PYTHON) else None

    def text(self, reply: Sequence[str]) -> str:
        offered = [each for each in definitions(self.path, reply) if not _is_cut_off(each, reply)]
        versions: dict[Function, list[Definition]] = {}
        for new in offered:
            if new.kind == "function" and not new.is_stub and (function := self._counterpart(new)):
                versions.setdefault(function, []).append(new)
        chosen: dict[Function, Definition] = {}
        for function in sorted(versions, key=lambda each: each.start):
            is_inner = any(outer.end >= function.start for outer in chosen)
            if not is_inner and (new_version := self._last_changed(function, versions[function])):
                chosen[function] = new_version
        if not chosen and versions.keys() & self.holders:
            raise RefusedEditError(UNCHANGED)
        if not chosen:
            raise RefusedEditError(
                f"The reply holds no complete, valid function `{_short(self.holders[-1].name)}`. "
                "Write that function whole, under the same name, in a code fence."
            )
        splices = [splice for function, new in chosen.items() for splice in self._replacing(function, new)]
        return self.page.edited([*self._additions(chosen, offered), *splices])

    def _counterpart(self, new: Definition) -> Function | None:
        """The function of the file that `new` is a version of."""
        namesakes = [each for each in self.functions if _short(each.name) == _short(new.name)]
        name = self._name_meant(new, namesakes)
        # A property's getter and setter have one name, and differ in their parameters.
        same = [each for each in namesakes if each.name == name]
        alike = [each for each in same if self._old(each).parameters == new.parameters]
        held = [each for each in alike or same if each in self.holders]
        return next(iter(held or ([] if _short(new.name) in _SCAFFOLDING else alike)), None)

    def _name_meant(self, new: Definition, namesakes: Sequence[Function]) -> str | None:
        """The qualified name that `new` stands for, although a reply may drop or invent a class."""
        asked = [each.name for each in self.holders if each in namesakes]
        qualified = [each.name for each in namesakes if f".{each.name}".endswith(f".{new.name}")]
        if "." in new.name and qualified:
            return next((name for name in asked if name in qualified), qualified[0])
        if not asked:
            near = [each.name for each in namesakes if each.name in (self._scope + new.name, new.name)]
            pick = max if new.parameters[:1] == ("self",) else min
            return pick(near, key=len, default=None)
        # Only its parameters can tell a plain function from the method that was asked for.
        fitting = [
            each.name
            for each in namesakes
            if each.name in (asked[-1], new.name) and self._old(each).parameters == new.parameters
        ]
        return new.name if fitting == [new.name] else asked[-1]

    def _last_changed(self, function: Function, versions: Sequence[Definition]) -> Definition | None:
        before = essence(self.path, self.page.text)
        for new in versions[: -VERSIONS - 1 : -1]:
            if essence(self.path, self.page.edited(self._replacing(function, new))) != before:
                return new
        return None

    def _replacing(self, function: Function, new: Definition) -> Iterator[Splice]:
        old, top = self._old(function), function.start - 1
        for start, end, lines in differences(old.lines, placement.fitted(new, old)):
            yield Splice(top + start, top + end, lines)

    def _additions(
        self, chosen: dict[Function, Definition], offered: Sequence[Definition]
    ) -> Iterator[Splice]:
        first = next(iter(chosen))
        neighbour = self._old(first)
        needed = self._needed(list(chosen.values()), offered)
        if imports := [each.lines[0] for each in needed if each.kind == "import"]:
            row = placement.import_row(self.page.lines, self.tree)
            yield Splice(row, row, tuple(dict.fromkeys(imports)))
        for new in (each for each in needed if each.kind != "import"):
            if self.tree and not _is_member(new):
                row = placement.top_level_row(self.page.lines, self.tree, first.start)
                yield Splice(row, row, (*placement.beside(new, neighbour, top_level=True), "", ""))
            else:
                top_level = not self.tree and "." not in new.name and not _calls_as_method(chosen[first], new)
                row = self._end_of_block(first) if top_level else first.end
                yield Splice(row, row, ("", *placement.beside(new, neighbour, top_level=top_level)))

    def _needed(self, kept: list[Definition], offered: Sequence[Definition]) -> list[Definition]:
        """What `kept` uses, directly or not, that the file lacks, in the order of the reply."""
        latest = {each.name: each for each in offered}
        missing = [each for each in latest.values() if not self._has(each)]
        uses = {name for each in kept for name in each.uses}
        needed: dict[str, Definition] = {}
        while more := [each for each in missing if each.name not in needed and self._serves(each, uses)]:
            needed |= {each.name: each for each in more}
            uses |= {name for each in more for name in each.uses}
        return list({each.lines: each for each in missing if each.name in needed}.values())

    def _has(self, new: Definition) -> bool:
        if self.tree and not _is_member(new):
            return new.name in self._module_names
        if new.kind == "function":
            return any(_short(each.name) == _short(new.name) for each in self.functions)
        return _short(new.name) in self.page.text if self.tree else new.name in self.page.text

    def _serves(self, new: Definition, uses: set[str]) -> bool:
        if self.tree and _is_member(new):
            owner = new.name.removesuffix(_short(new.name))
            return bool(self._scope) and self._scope.endswith(owner) and f".{_short(new.name)}" in uses
        if self.tree:
            return new.name.partition(".")[0] in uses
        if new.kind == "import":
            # A header or a trait is needed without being named; what the file itself defines is not.
            return not words_in(new.lines) & {_short(each.name) for each in self.holders} and (
                bool(words_in(new.lines) & uses) or new.name.startswith(("#include", "use std"))
            )
        return _short(new.name) in uses

    def _old(self, function: Function) -> Definition:
        lines = self.page.lines[function.start - 1 : function.end]
        if not self.tree:
            return braced_function(self.path, function.name, lines)
        return next(iter(definitions(self.path, lines)), Definition("function", function.name, tuple(lines)))

    def _end_of_block(self, function: Function) -> int:
        """The number of the line that closes the top-level block around `function`."""
        rows = range(function.end - 1, len(self.page.lines))
        return next((row + 1 for row in rows if self.page.lines[row][:1].strip()), function.end)

    @property
    def _scope(self) -> str:
        return self.holders[0].name.removesuffix(_short(self.holders[0].name))

    @cached_property
    def _module_names(self) -> set[str]:
        return placement.module_names(self.tree) if self.tree else set()


def _is_cut_off(new: Definition, reply: Sequence[str]) -> bool:
    """Whether the reply stops inside a fence, on a line of `new` that need not be its last."""
    if new.body is None or list(reply[-len(new.lines) :]) != list(new.lines):
        return False
    margin = indent_of(new.lines[new.body])
    is_finished = re.match(rf"{margin}(?:return|raise)\b|\s*}}", new.lines[-1])
    return not is_finished and any(not is_closed for _, is_closed in fenced(reply))


def _is_member(new: Definition) -> bool:
    return new.kind != "import" and ("." in new.name or new.parameters[:1] in (("self",), ("cls",)))


def _calls_as_method(caller: Definition, new: Definition) -> bool:
    """Whether a function that the reply gave without its class belongs in that class."""
    call = re.search(rf"(?:\.|::){re.escape(new.name)}\b", "\n".join(caller.lines))
    return bool(call or re.match(r"\s*(?:private|public|protected)\b", new.lines[new.head]))


def _short(name: str) -> str:
    return name.rpartition(".")[2]

"""Taking some of a repository's tests out of sight, for the hidden grade."""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import replace
from typing import NamedTuple, TypeVar

from evo import edits
from evo.core.candidate import Changes, Files
from evo.edits.lines import indent_of
from evo.repo.editable import is_test
from evo.tasks.checking import GUARDS_ONLY
from evo.tasks.drafts import Draft

T = TypeVar("T", str, "Unit")


class Unit(NamedTuple):
    """The least that can be taken out: a Python function, or with no `function` a whole file."""

    path: str
    function: str


def every_second(names: Iterable[T]) -> set[T]:
    """The second, the fourth and so on, by name. So a lone one always stays."""
    return set(sorted(names)[1::2])


def hold_back(draft: Draft, files: Files, failing: Set[str], passing: Set[str]) -> list[Draft]:
    """`draft` with every second failing test hidden, and every second passing one of the same files.

    Tests may lean on each other, so the draft with all its tests in sight comes after it.
    """
    failing_units = units(files, failing)
    paths = {unit.path for unit in failing_units}
    guards = {unit for unit in units(files, passing) - failing_units if unit.path in paths}
    visible = without(files, every_second(failing_units) | every_second(guards))
    whole = {path: files[path] for path in visible}
    return with_fallback(draft, visible, whole, telling=len(failing_units) > 1)


def with_fallback(draft: Draft, visible: Changes, whole: Files, *, telling: bool) -> list[Draft]:
    """`draft` with the `whole` files hidden behind `visible` ones, and then with them in sight.

    It is `telling` if one of the hidden tests fails at the start.
    """
    tags = draft.tags if telling else (*draft.tags, GUARDS_ONLY)
    plain = replace(draft, visible=whole)
    return [plain] if visible == whole else [replace(draft, tags=tags, visible=visible, hidden=whole), plain]


def units(files: Files, tests: Iterable[str]) -> set[Unit]:
    """Where these tests are written. An inherited test, or one inside a source file, has no such place."""
    found = set()
    for test in tests:
        path, _, name = test.partition("[")[0].partition("::")
        if path in files and is_test(path):
            function = name.replace("::", ".")
            if not path.endswith(".py"):
                found.add(Unit(path, ""))
            elif any(each.name == function for each in edits.functions(path, files[path])):
                found.add(Unit(path, function))
    return found


def without(files: Files, taken: Iterable[Unit]) -> Changes:
    """The changes that take these units out."""
    names = defaultdict(set)
    for path, function in sorted(taken):
        names[path].add(function)
    return {path: None if "" in each else _cut(path, files[path], each) for path, each in names.items()}


def _cut(path: str, text: str, names: Set[str]) -> str:
    functions, lines = edits.functions(path, text), edits.split_lines(text)
    with_body = {"", *(each.name.rpartition(".")[0] for each in functions if each.name not in names)}
    for each in reversed([each for each in functions if each.name in names]):
        start, owner = each.start - 1, each.name.rpartition(".")[0]
        filler = [] if owner in with_body else [f"{indent_of(lines[start])}pass\n"]
        with_body.add(owner)
        while start and not lines[start - 1].strip():
            start -= 1
        lines[start : each.end] = filler
    return "".join(lines)

"""A folder of specs: finding it, what is wrong between them, and the order in which to do them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path

from evo.core.errors import InputError, did_you_mean
from evo.specs.spec import Problem, Spec, read

FOLDER = "specs"
MAX_SPECS = 500


def find(start: Path) -> Path:
    """The nearest specs/ in `start` or above it in its repository; or else the one that `start` lacks."""
    places = [start, *start.parents]
    top = next((index for index, place in enumerate(places) if (place / ".git").exists()), 0)
    return next((each / FOLDER for each in places[: top + 1] if (each / FOLDER).is_dir()), start / FOLDER)


def paths(folder: Path) -> list[Path]:
    """The files of the specs in `folder`, by name."""
    return sorted(filter(_is_spec, folder.glob("*")), key=lambda path: (_naturally(path.stem), path))


def read_all(folder: Path) -> list[Spec]:
    """The specs in `folder`, each after those that it depends on, and otherwise by name."""
    if not (found := paths(folder)):
        raise InputError(f'There is no spec in {folder}. Write one with: evo spec "your idea"')
    if len(found) > MAX_SPECS:
        raise InputError(f"{folder} is over the limit of {MAX_SPECS} specs. Move some out of it.")
    specs: dict[str, Spec] = {}
    for spec in map(read, found):
        if (first := specs.setdefault(spec.name, spec)) is not spec:
            raise InputError(f"{first.path} and {spec.path} differ only in letter case. Rename one.")
    cycles = {name: _cycle(name, specs) for name in specs}
    order = TopologicalSorter({name: () if cycles[name] else specs[name].depends_on for name in specs})
    order.prepare()
    ordered: list[str] = []
    while ready := sorted(order.get_ready(), key=_naturally):
        ordered += [name for name in ready if name in specs]
        order.done(*ready)
    return [
        replace(spec, problems=tuple(sorted([*spec.problems, *_of_dependencies(spec, specs, cycles[name])])))
        for name, spec in ((name, specs[name]) for name in ordered)
    ]


def _is_spec(path: Path) -> bool:
    name = path.name.casefold()
    return name.endswith(".md") and name != "readme.md" and not name.startswith(".") and path.is_file()


def _naturally(name: str) -> str:
    """So that 2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())


def _cycle(name: str, specs: Mapping[str, Spec]) -> list[str]:
    """The shortest way from a spec back to itself; empty if there is none."""
    ways, seen = [[name]], set()
    for way in ways:
        for each in specs[way[-1]].depends_on:
            if each == name:
                return [*way, name]
            if each in specs and each not in seen:
                seen.add(each)
                ways.append([*way, each])
    return []


def _of_dependencies(spec: Spec, specs: Mapping[str, Spec], cycle: list[str]) -> Iterator[Problem]:
    for name, line in spec.depends_on.items():
        if name not in specs:
            hint = did_you_mean(name, specs.keys() - {spec.name}) or "Write it, or take the name out."
            yield Problem(line, f"depends_on: there is no spec '{name}'. {hint}")
    if cycle:
        yield Problem(
            spec.depends_on[cycle[1]], f"depends_on goes in a circle: {' -> '.join(cycle)}. Break it."
        )

"""A user's own strategies, stages and models. When their code changes, the same keys make another run."""

import dis
import inspect
import pkgutil
from collections.abc import Iterator
from types import CodeType
from typing import Any

from evo.core.candidate import digest
from evo.experiment.settings import Config, flatten


def own_classes(config: Config) -> dict[str, type]:
    """The classes from outside evo that a checked `config` names, by their `_target_`."""
    targets = {value for key, value in flatten(config).items() if key.endswith("._target_")}
    return {each: pkgutil.resolve_name(each) for each in sorted(targets) if not each.startswith("evo.")}


def typed_in(config: Config) -> dict[str, type]:
    """Those of `own_classes` that are a notebook's or a script's, which no other process can import."""
    return {each.__name__: each for each in own_classes(config).values() if each.__module__ == "__main__"}


def own_code(config: Config) -> dict[str, str]:
    """A hash of the source of each of `own_classes`: its module, or what it uses of its notebook."""
    return {
        name: digest(
            _typed(kind, set()) if kind.__module__ == "__main__" else _source(inspect.getmodule(kind))
        )[:6]
        for name, kind in own_classes(config).items()
    }


def _typed(thing: Any, seen: set[int]) -> list[object]:
    """`thing` with the classes, functions and constants of `__main__` that it names."""
    if isinstance(thing, int | float | str):
        return [repr(thing)]
    if isinstance(thing, tuple):
        return [_typed(each, seen) for each in thing]
    thing = getattr(thing, "fget", None) or getattr(thing, "__func__", thing)
    if id(thing) in seen or getattr(thing, "__module__", None) != "__main__":
        return []
    seen.add(id(thing))
    if isinstance(thing, type):  # A notebook has the source of a class's methods, and not of the class.
        members = (value for name, value in vars(thing).items() if name != "__firstlineno__")
        return _typed((*thing.__bases__, *members), seen)
    named = inspect.isfunction(thing) and tuple(map(thing.__globals__.get, _globals(thing.__code__)))
    return [_source(thing), *_typed(named or (), seen)]


def _globals(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _globals(inner)


def _source(thing: Any) -> str:
    try:
        return inspect.getsource(thing)
    except (OSError, TypeError):  # It has none, like the methods that `dataclass` makes.
        return ""

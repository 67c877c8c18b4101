"""A user's own strategies, stages and models. When their code changes, the same keys make another run."""

import inspect
import pkgutil
from contextlib import suppress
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
    """A hash of the source of each of `own_classes`: its module, or in a notebook its body."""
    return {name: digest(_sources(kind)) for name, kind in own_classes(config).items()}


def _sources(kind: type) -> list[str]:
    in_a_module = kind.__module__ != "__main__"
    parts: list[Any] = [inspect.getmodule(kind)] if in_a_module else [*vars(kind).values()]
    sources = [repr(part) for part in parts if isinstance(part, int | float | str)]
    for part in parts:
        with suppress(OSError, TypeError):  # It has none, like the methods that `dataclass` makes.
            sources.append(inspect.getsource(part))
    return sources

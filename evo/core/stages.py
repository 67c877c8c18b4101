"""Which stages of the cascade run, and in which order."""

from collections.abc import Mapping
from typing import Any

from evo.core.errors import InputError, did_you_mean

OF_THE_ORDER = ("enabled", "before")
"""The keys of a stage that are evo's, and are not passed to its class."""


def running_order(keys: Mapping[str, Any]) -> list[str]:
    """The names of the stages that run, given a run's dotted `keys`."""
    paths = (key.split(".") for key in keys)
    names = list(dict.fromkeys(path[1] for path in paths if path[0] == "cascade" and path[2:]))
    for name in list(names):
        if (later := keys.get(f"cascade.{name}.before")) is not None:
            names.remove(name)
            if later not in names:
                raise InputError(
                    f"cascade.{name}.before cannot be {later!r}. {did_you_mean(str(later), names)}"
                )
            names.insert(names.index(later), name)
    enabled = {name: keys.get(f"cascade.{name}.enabled", True) for name in names}
    for name in (name for name in names if not isinstance(enabled[name], bool)):
        raise InputError(f"cascade.{name}.enabled cannot be {enabled[name]!r}. Write true or false.")
    return [name for name in names if enabled[name]]

"""Jobs as bytes. What lasts for the whole run is left out of them, and goes to each node once."""

import io
import pickle
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from ray import cloudpickle

from evo.core.errors import InputError
from evo.evaluation.bench import Reach, Site
from evo.evaluation.exam import Exam


@dataclass(frozen=True)
class Parcel:
    """A pickled job, and the pickles of the lasting values that it names by their keys."""

    data: bytes
    needs: Mapping[int, bytes]


def own_values(site: Site) -> dict[int, object]:
    """What each machine has for itself, by the keys that stand for it."""
    return {0: site.snapshot, 1: site.task}


class Shipper:
    """Packs the jobs of one run."""

    def __init__(self, site: Site) -> None:
        self._own = {id(value): key for key, value in own_values(site).items()}
        self._lasting: dict[int, tuple[object, bytes]] = {}
        """By `id`, which stays unique because the value is kept."""

    def pack(self, job: object) -> Parcel:
        """Raises `InputError` if a part of the user's own cannot be pickled."""
        needs: dict[int, bytes] = {}

        def key(value: object) -> int | None:
            if value is job or type(value) not in (Exam, Reach):
                return self._own.get(id(value))
            if id(value) not in self._lasting:
                self._lasting[id(value)] = value, self.pack(value).data
            needs[id(value)] = self._lasting[id(value)][1]
            return id(value)

        try:
            _Pickler(file := io.BytesIO(), key).dump(job)  # type: ignore[no-untyped-call]
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"A stage of the cascade cannot be sent to the cluster: {error}. "
                "Have it make that object in `check`, and not in `__init__`."
            ) from None
        return Parcel(file.getvalue(), needs)


def unpack(data: bytes, values: Mapping[int, object]) -> Any:
    """What was packed, with this machine's `values` in place of their keys."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: int) -> object:
            return values[key]

    return Unpickler(io.BytesIO(data)).load()


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, key: Callable[[object], int | None]) -> None:
        super().__init__(file)  # type: ignore[no-untyped-call]
        self._key = key

    def persistent_id(self, value: object) -> int | None:
        return self._key(value)

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type | FunctionType | ModuleType):
            _send_along(value.__name__ if isinstance(value, ModuleType) else value.__module__)
        return super().reducer_override(value)  # type: ignore[no-untyped-call]


@cache
def _send_along(name: str) -> None:
    """A module that is not installed, such as the one with a user's stage, travels with its code."""
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    installed = "-packages/" in file or name.partition(".")[0] in {"evo", *sys.stdlib_module_names}
    if file.endswith(".py") and not installed:
        cloudpickle.register_pickle_by_value(sys.modules[name])

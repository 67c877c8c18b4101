"""Turning what users typed into checked objects, with errors that name the key."""

import inspect
import reprlib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from evo.core.errors import InputError, did_you_mean

T = TypeVar("T")

_RULES = ConfigDict(
    arbitrary_types_allowed=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
)
_SHORT = reprlib.Repr()
_SHORT.maxlevel, _SHORT.maxstring = 2, 100


def build(kind: Callable[..., T], values: Mapping[str, Any], prefix: str) -> T:
    """Call `kind` with `values`, each checked against its annotation. `prefix` begins each key in errors."""
    every = inspect.signature(kind).parameters.values()
    parameters = {each.name: each for each in every if each.kind is not each.VAR_POSITIONAL}
    if any(each.kind is each.VAR_KEYWORD for each in every):
        return kind(**values)
    for key in sorted(values.keys() - parameters.keys(), key=str):
        raise InputError(f"{prefix}{key} is not a known key. {did_you_mean(str(key), parameters)}")
    for key, parameter in parameters.items():
        if key not in values and parameter.default is parameter.empty:
            raise InputError(f"{prefix}{key} has no value. Give it one.")
    try:
        hints = get_type_hints(kind.__init__ if isinstance(kind, type) else kind, include_extras=True)  # type: ignore[misc]
    except NameError:  # A user's own class may import its annotations for the type checker alone.
        hints = {}
    return kind(**{key: _check(hints.get(key, Any), value, prefix + key) for key, value in values.items()})


def _check(annotation: Any, value: object, key: str) -> object:
    if not isinstance(value, dict | list | str | int | float | None):
        return value  # An object that a nested `_target_` has made.
    try:
        # In a tuple, because pydantic takes no config for a bare dataclass.
        checked = TypeAdapter(tuple[annotation], config=_RULES).validate_python((value,))[0]
    except ValidationError as error:
        if value is None:
            raise InputError(f"{key} has no value. Give it one.") from None
        raise InputError(_explain(error, key)) from None
    if isinstance(value, bool) and not isinstance(checked, bool):
        raise InputError(f"{key} cannot be {str(value).lower()}. Input should be a number.")
    return checked


def _explain(error: ValidationError, key: str) -> str:
    problem = max(error.errors(), key=lambda each: len(each["loc"]))
    # Shortened, because a few lines of YAML aliases can stand for billions of items.
    found = _SHORT.repr(problem["input"])
    if problem["type"] == "literal_error":
        choices = problem["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{key} cannot be {found}. " + did_you_mean(found.strip("'"), choices)
    field = problem["loc"][-1]
    if problem["type"] == "missing":
        return f"{key} needs a value for `{field}`."
    return f"{key}{f' ({field})' if isinstance(field, str) else ''} cannot be {found}. {problem['msg']}."

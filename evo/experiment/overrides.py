"""Keys as people type them, put into Hydra's override grammar."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set

from hydra.core.override_parser.types import Quote, QuotedString

from evo.core.errors import InputError

TEXT_KEYS = (
    *("task", "suite", "goal", "test", "start", "out", "prompts.dir", "plan.text", "plan.author"),
    *("knowledge", "retrieval.store"),
)
"""Their values are plain text: commas, brackets, quotes and ``${...}`` mean nothing in them."""


def from_command_line(argument: str, *, sweep: bool = False) -> str:
    """The override for one ``KEY=VALUE`` argument. In a `sweep`, commas separate folders."""
    key, equals, value = argument.partition("=")
    if not equals and not key.startswith("~"):
        raise InputError(f"'{argument}' is not of the form KEY=VALUE. For a task, write task={argument}.")
    if key.lstrip("+") not in TEXT_KEYS or value == "null":
        return argument
    # Quotes around a whole path or command can only be meant for Hydra.
    if key not in ("goal", "plan.text") and (quoted := re.fullmatch(r"'([^']*)'|\"([^\"]*)\"", value)):
        return f"{key}={_text(quoted[1] or quoted[2] or '')}"
    values = re.split(r"\s*,\s*", value) if sweep and key in ("task", "knowledge") else [value]
    return f"{key}={','.join(each if each == 'null' else _text(each) for each in values)}"


def group_of(override: str) -> str:
    """`models` for ``models=openai`` and for ``+models.fast.name=x``."""
    return override.lstrip("+").replace("=", ".").partition(".")[0]


def from_python(keys: Mapping[str, object], prefix: str = "", *, sweep: bool = False) -> Iterator[str]:
    """The overrides for keyword arguments; ``budget={"usd": 1}`` stands for ``budget.usd=1``.

    In a `sweep`, a list, a range or an array holds the values to sweep over.
    """
    for key, value in keys.items():
        if f"{prefix}{key}" == "agents" and isinstance(value, Mapping):  # Its keys are the user's to make.
            yield from (f"++agents.{name}={_value(each)}" for name, each in value.items())
        elif isinstance(value, Mapping):
            yield from from_python(value, f"{prefix}{key}.", sweep=sweep)
        elif sweep and isinstance(value, Iterable) and not isinstance(value, str) and prefix != "sweep.":
            if not (values := sorted(value) if isinstance(value, Set) else list(value)):
                raise InputError(f"{prefix}{key} has no values.")
            values = [",".join(map(str, values))] if key == "suite" else values
            yield f"{prefix}{key}={','.join(map(_value, values))}"
        else:
            yield f"{prefix}{key}={_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return _text(os.fspath(value))
    if isinstance(value, type):
        return f"{value.__module__}.{value.__qualname__}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_value, value))}]"
    if isinstance(value, Mapping):
        return f"{{{','.join(f'{key}:{_value(each)}' for key, each in value.items())}}}"
    return "null" if value is None else str(value)


def _text(text: str) -> str:
    return str(QuotedString(escaped(text), Quote.single).with_quotes())


def escaped(text: str) -> str:
    """`text` as OmegaConf must be given it, so that ``${...}`` is not interpolated."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)

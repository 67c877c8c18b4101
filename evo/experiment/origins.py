"""Telling which evo.yaml a bad value came from. Values are checked only once all layers are merged."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from evo.core.errors import InputError
from evo.experiment import evo_yaml
from evo.experiment.settings import flatten

_ABOUT_A_KEY = re.compile(
    r"([\w.-]+)((?::| \(| cannot be| is not a known key| needs| has no value).*)", re.DOTALL
)


@contextmanager
def named(typed: Sequence[str]) -> Iterator[None]:
    """An error about a key that a file sets, and that is not among the `typed` ones, names that file."""
    try:
        yield
    except InputError as error:
        error.args = (located(str(error), typed),)
        raise


def located(message: str, typed: Sequence[str]) -> str:
    """`message`, after the file that sets the key with which it begins, and with that file's name for it."""
    if not (about := _ABOUT_A_KEY.fullmatch(message)):
        return message
    with suppress(InputError):
        files = evo_yaml.read_all()
        chosen = {group: name for file in files for group, name in file.choices.items()}
        given = {key.lstrip("+~"): value for key, _, value in (each.partition("=") for each in typed)}
        # The keys of an agent that is the fast tier are checked under that tier's name.
        agent = f"agents.{(chosen | given).get('models')}."
        keys = about[1], about[1].replace("models.fast.", agent, 1)
        if any(_holds(each, key) for each in given for key in keys):
            return message
        for key in keys:
            for file in reversed(files):
                if any(_holds(each, key) for each in flatten(file.keys)):
                    return f"{file.path}: {key}{about[2]}"
    return message


def _holds(given: str, key: str) -> bool:
    return f"{given}.".startswith(f"{key}.")

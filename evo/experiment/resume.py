"""The config with which a stored run goes on."""

from collections.abc import Sequence
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from evo.core.errors import InputError, did_you_mean
from evo.experiment.folder import read_config
from evo.experiment.settings import Config, flatten


def config_to_resume(folder: Path, overrides: Sequence[str]) -> Config:
    """The run's own config with `overrides`. One that changes the result is refused later."""
    folder = folder.expanduser().resolve()
    config: Config = read_config(folder) | {"out": str(folder)}
    known = flatten(config).keys() - {"out"}
    for text in overrides:
        try:
            override = OverridesParser.create().parse_override(text)
        except HydraException:
            raise InputError(
                f"'{text}' is not of the form KEY=VALUE, such as budget.candidates=200."
            ) from None
        key = override.key_or_group
        if key not in known or override.is_sweep_override():
            raise InputError(f"'{text}' is not one value for a key of this run. {did_you_mean(key, known)}")
        *sections, last = key.split(".")
        node = config
        for name in sections:
            node = node[name]
        node[last] = override.value()
    return config

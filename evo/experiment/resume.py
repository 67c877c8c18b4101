"""The config with which a stored run goes on."""

from collections.abc import Sequence
from functools import reduce
from operator import getitem
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from evo.core.errors import InputError, did_you_mean
from evo.core.paths import resolved
from evo.experiment import env_file
from evo.experiment.folder import read_config, require_own
from evo.experiment.settings import Config, flatten


def config_to_resume(folder: Path, overrides: Sequence[str]) -> Config:
    """The run's own config with `overrides`. One that changes the result is refused later."""
    folder = resolved(folder)
    config: Config = read_config(folder) | {"out": str(folder)}
    require_own(folder)
    env_file.load_all()
    known = {key: value for key, value in flatten(config).items() if key != "out"}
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
        # The stored config has the shared address filled in for each tier that used it.
        shared = ("models.fast.api_base", "models.strong.api_base") if key == "models.api_base" else ()
        for each in [key, *(name for name in shared if known.get(name) == known[key])]:
            *sections, last = each.split(".")
            reduce(getitem, sections, config)[last] = override.value()
    return config

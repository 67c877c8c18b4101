"""Hydra, with evo's config folder and errors that name the key."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from typing import Any, TypeVar

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from evo.core.errors import InputError, did_you_mean
from evo.experiment import env_file, evo_yaml, named_agents
from evo.experiment.evo_yaml import EvoYaml
from evo.experiment.layers import LayeredLoader, known_keys
from evo.experiment.own_configs import checked_folder
from evo.experiment.settings import Config, flatten
from evo.repo.bundled import bundled

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_JOBS = 50_000
_DEFINES_AGENTS = re.compile(r"\+*(agents|experiment)\b")
_LAUNCHERS = {"ray": "ray", "submitit_slurm": "slurm", "submitit_local": "slurm"}
"""The extra that brings each."""


class Composer:
    """Composes configs from evo's own files, those in `config_dir`, evo.yaml and `overrides`.

    It uses Hydra's classes and not `hydra.main`, which owns the process: it reads `sys.argv`, prints
    tracebacks and exits, and cannot run inside a user's own Hydra app.
    """

    def __init__(
        self,
        overrides: Sequence[str],
        config_dir: str | None = None,
        name: str = "config",
        files: Sequence[EvoYaml] | None = None,
    ) -> None:
        """Unless it is given `files`, it reads the evo.yaml and .env that hold in the working folder."""
        if files is None:
            files = evo_yaml.read_all()
            if files:
                log.info("Read %s", " and ".join(str(file.path) for file in files))
            env_file.load_all()
        self.overrides = list(overrides)
        self._name = name
        search_path = create_config_search_path(str(bundled("configs")))
        if config_dir is not None:
            folder = checked_folder(config_dir)
            search_path.prepend("command-line", f"file://{folder}", SearchPathQuery(provider="schema"))
        if version.getbase() is None:
            version.setbase("1.3")
        self._loader = LayeredLoader(search_path, files)
        self.hydra = Hydra("evo", self._loader)

    @cached_property
    def first(self) -> DictConfig:
        """Hydra's whole config, with the first of each key's values."""
        return self._compose([values[0] for values in self.axes(self.overrides).values()])

    def single(self) -> Config | None:
        """The config of the one run; `None` if a suite, an experiment or a `sweep` key makes it a sweep."""
        with self.explained():
            first = self.first
            # In evo.yaml, `sweep` holds the defaults of sweeps, and starts none.
            usual = {k: v for file in self._loader.files for k, v in flatten(file.keys).items()}
            asked = {key: value for key, value in first.sweep.items() if value != usual.get(f"sweep.{key}")}
            sweeps = first.suite or asked.get("usd") is not None or any(asked.values())
            if sweeps or first.hydra.mode == RunMode.MULTIRUN:
                return None
            for key, values in self.axes(self.overrides).items():
                if values[1:]:
                    raise InputError(
                        f"'{key}' has several values. Add -m to sweep over them, or write a list as [a,b]."
                    )
            return run_config(first)

    def axes(self, overrides: Sequence[str]) -> dict[str, list[str]]:
        """By key, an override for each of its values. Of two for the same key, the later stands."""
        axes = {}
        for override in self._parse(overrides):
            key = override.get_key_element()
            if not override.is_sweep_override():
                axes[key] = [str(override.input_line)]
            elif not override.is_discrete_sweep():
                raise InputError(f"'{override.input_line}' has no list of values. Write a,b,c or range(5).")
            else:
                axes[key] = [
                    f"{key}={each}" for each in islice(override.sweep_string_iterator(), MAX_JOBS + 1)
                ]
                if not axes[key]:
                    raise InputError(f"'{override.input_line}' has no values.")
        return axes

    def configs(self, overrides: Sequence[str], variations: Iterable[Sequence[str]]) -> Iterator[Config]:
        """The config of `overrides` with each variation of plain keys, which saves composing each."""
        composed: dict[bool, DictConfig] = {}
        for variation in variations:
            if (own := self._loader.is_own_task(variation)) not in composed:
                composed[own] = self._compose([*overrides, *variation])
            config = composed[own]
            ConfigLoaderImpl._apply_overrides_to_config(self._parse(variation), config)
            yield run_config(config)

    def show(self, part: str, *, resolve: bool) -> None:
        """Print the config, as ``--cfg`` does in any Hydra app."""
        with self.explained():
            self._with_agents(lambda: self.hydra.show_cfg(self._name, self.overrides, part, None, resolve))

    def _parse(self, overrides: Sequence[str]) -> list[Override]:
        return OverridesParser.create(self.hydra.config_loader).parse_overrides(list(overrides))

    def _compose(self, overrides: Sequence[str]) -> DictConfig:
        return self._with_agents(partial(self._plainly, overrides), overrides)

    def _plainly(self, overrides: Sequence[str]) -> DictConfig:
        return self.hydra.compose_config(self._name, list(overrides), RunMode.RUN)

    def _with_agents(self, compose: Callable[[], T], overrides: Sequence[str] | None = None) -> T:
        """If `models` names an agent and no file, that agent is one of its options while `compose` runs."""
        try:
            return compose()
        except MissingConfigException as error:
            group, _, name = (error.missing_cfg_file or "").rpartition("/")
            if group != "models":
                raise
            defining = [each for each in overrides or self.overrides if _DEFINES_AGENTS.match(each)]
            own: Any = OmegaConf.to_container(self._plainly([*defining, "models=offline"]).agents)
            if name not in (known := named_agents.names(own)):
                error.options = [*(error.options or ()), *known]
                raise
        store = ConfigStore.instance()
        store.store(name, named_agents.as_models(name, own), group="models", package="_global_")
        try:
            return compose()
        finally:
            del store.repo["models"][f"{name}.yaml"]

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns Hydra's errors into ones that name the key and the remedy."""
        try:
            yield
        except MissingConfigException as error:
            group, _, option = (error.missing_cfg_file or "").rpartition("/")
            if group == "hydra/launcher" and option in _LAUNCHERS:
                extra = f'pip install ".[{_LAUNCHERS[option]}]"'
                raise InputError(
                    f"hydra/launcher={option} is not installed. In a clone, run: {extra}"
                ) from None
            if not group or not error.options:
                raise InputError(str(error).partition("\n\n")[0]) from None
            where = "".join(
                [f"{file.path}: " for file in self._loader.files if file.choices.get(group) == option][-1:]
            )
            hint = did_you_mean(option, error.options)
            raise InputError(f"{where}{group} cannot be '{option}'. {hint}") from None
        except OverrideParseException as error:
            raise InputError(
                f"Cannot read '{error.override}'. Put its value in quotes: key=\"'value'\"."
            ) from None
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            raise InputError(self._explain(str(error))) from None

    def _explain(self, message: str) -> str:
        if not (unknown := re.match(r"Could not override '(.*)'", message)):
            return message.partition("\n    full_key")[0]
        groups = self.hydra.config_loader.list_groups("")
        chosen = [values[0] for key, values in self.axes(self.overrides).items() if key in groups]
        composed = self._compose(chosen)
        key, known = unknown[1], known_keys(composed)
        if key.startswith("models.") and composed.hydra.runtime.choices.models == "offline":
            return f"{key} is not a key of models=offline. Name a preset too, such as models=endpoint."
        return f"{key} is not a known key. {did_you_mean(key, {*known, *groups} - {'hydra'})}"


def run_config(config: DictConfig) -> Config:
    """The keys of one run as plain values, without those that belong to Hydra or to a sweep."""
    ours = OmegaConf.masked_copy(
        config, [str(key) for key in config if key not in ("hydra", "suite", "sweep")]
    )
    values: Any = OmegaConf.to_container(ours, resolve=True, throw_on_missing=True)
    return named_agents.with_definitions(values)

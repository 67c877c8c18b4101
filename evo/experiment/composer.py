"""Hydra, with evo's config folder and errors that name the key."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from evo.core.errors import InputError, did_you_mean
from evo.experiment.own_configs import checked_folder
from evo.experiment.settings import Config, flatten
from evo.repo.bundled import bundled

T = TypeVar("T")


class Composer:
    """Composes configs from evo's own files, those in `config_dir`, and `overrides`.

    It uses Hydra's classes and not `hydra.main`, which owns the process: it reads `sys.argv`, prints
    tracebacks and exits, and cannot run inside a user's own Hydra app.
    """

    def __init__(self, overrides: Sequence[str], config_dir: str | None = None, name: str = "config") -> None:
        self._overrides = list(overrides)
        self._name = name
        search_path = create_config_search_path(str(bundled("configs")))
        if config_dir is not None:
            folder = checked_folder(config_dir)
            search_path.prepend("command-line", f"file://{folder}", SearchPathQuery(provider="schema"))
        if version.getbase() is None:
            version.setbase("1.3")
        self._hydra = Hydra("evo", ConfigLoaderImpl(search_path))

    def single(self) -> Config | None:
        """The config of the one run; `None` if an experiment file makes it a sweep."""
        with self._explained():
            config = self._compose(self._overrides)
            return None if config.hydra.mode == RunMode.MULTIRUN else _plain(config)

    def sweep(self, job: Callable[[Config, str], T]) -> list[T]:
        """What `job` gives for each config of the sweep and its overrides, through Hydra's launcher."""
        roots = [
            each.replace("out=", "hydra.sweep.dir=", 1) for each in self._overrides if re.match("out='", each)
        ]

        def launch(config: DictConfig) -> T:
            return job(_plain(config), " ".join(HydraConfig.get().overrides.task))

        with self._explained():
            overrides = [*self._overrides, *roots, "hydra.mode=MULTIRUN"]
            batches = self._hydra.multirun(self._name, launch, overrides)
        return [returned.return_value for batch in batches for returned in batch]

    def show(self, part: str, *, resolve: bool) -> None:
        """Print the config, as ``--cfg`` does in any Hydra app."""
        with self._explained():
            self._hydra.show_cfg(self._name, self._overrides, part, None, resolve)

    def _compose(self, overrides: list[str]) -> DictConfig:
        return self._hydra.compose_config(self._name, overrides, RunMode.RUN)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except MissingConfigException as error:
            group, _, option = (error.missing_cfg_file or "").rpartition("/")
            if not group or not error.options:
                raise InputError(str(error).partition("\n\n")[0]) from None
            raise InputError(f"{group} cannot be '{option}'. {did_you_mean(option, error.options)}") from None
        except OverrideParseException as error:
            raise InputError(
                f"Cannot read '{error.override}'. Put its value in quotes: key=\"'value'\"."
            ) from None
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            raise InputError(self._explain(str(error))) from None

    def _explain(self, message: str) -> str:
        if ambiguous := re.match(r"Ambiguous value for argument '(.*)'", message):
            return (
                f"'{ambiguous[1]}' has several values. Add -m to sweep over them, or write a list as [a,b]."
            )
        if not (unknown := re.match(r"Could not override '(.*)'", message)):
            return message.partition("\n    full_key")[0]
        groups = self._hydra.config_loader.list_groups("")
        chosen = [each.partition(",")[0] for each in self._overrides if each.partition("=")[0] in groups]
        config = OmegaConf.to_container(_job(self._compose(chosen)))
        known = [key for key in flatten(config) if not key.endswith("_target_")]
        key = unknown[1]
        if key.startswith("models.") and not any(each.startswith("models=") for each in chosen):
            return f"{key} is not a key of models=offline. Name a preset too, such as models=endpoint."
        return f"{key} is not a known key. {did_you_mean(key, {*known, *groups} - {'hydra'})}"


def _job(config: DictConfig) -> DictConfig:
    return OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])


def _plain(config: DictConfig) -> Config:
    values: Any = OmegaConf.to_container(_job(config), resolve=True, throw_on_missing=True)
    return dict(values)
